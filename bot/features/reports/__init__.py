"""Personal usage reports."""
