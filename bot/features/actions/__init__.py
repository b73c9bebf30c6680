"""Tools that change something for the asker, who confirms each call."""
