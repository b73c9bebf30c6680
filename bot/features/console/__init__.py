"""Who may use the web console, and the link that lets them in."""
