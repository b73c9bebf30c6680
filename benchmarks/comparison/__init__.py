"""Askdesk beside the baseline: `make bench`. docs/measurements.md has the method."""
