"""Files that experts add to a collection."""
