"""Questions for a person, from the offer to the close."""
