"""Requests for restricted knowledge and gated tools, from asking to release."""
