"""What people and admins see of collections with `access: source`."""
