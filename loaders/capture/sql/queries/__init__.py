"""Following the rows of one query."""
