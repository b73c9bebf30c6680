"""Spares each test the work that is the same for all: imports, model loading, compiling SQL."""
