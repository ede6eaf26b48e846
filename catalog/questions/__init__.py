"""The questions that the catalog answers. Each takes a view, and returns one of `shapes`."""
