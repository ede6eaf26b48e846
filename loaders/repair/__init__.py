"""Lineage inferred from the data alone."""
