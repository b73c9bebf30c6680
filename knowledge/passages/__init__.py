"""Documents, cut into passages and statements."""
