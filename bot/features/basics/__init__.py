"""`help`, `new`, `whoami`, and the greeting."""
