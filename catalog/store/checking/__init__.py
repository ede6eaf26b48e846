"""Compares what is stored with what the facts imply, a page at a time."""
