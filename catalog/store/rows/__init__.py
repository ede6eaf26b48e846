"""Rows: too many for one transaction, so they are staged under a lease and then published."""
