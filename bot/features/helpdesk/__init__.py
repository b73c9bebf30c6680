"""Questions that go to a person."""
