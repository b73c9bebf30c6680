"""Running one turn: from a message to its answer."""
