"""The company's usage records, from a file or a query."""
