"""What people ask that the documents do not answer."""
