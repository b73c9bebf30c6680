"""What admins run, what they are told, and what is pruned for them."""
