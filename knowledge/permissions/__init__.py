"""Who may read each document of a collection with `access: source`."""
