"""Scores search on labelled questions."""
