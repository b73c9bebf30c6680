"""The console's texts, one module for each of its parts."""
