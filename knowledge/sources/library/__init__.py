"""Keeps up with a service that holds a tree of documents, whichever service that is."""
