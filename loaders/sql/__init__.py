"""Lineage from SQL text, and schemas from live databases. Importing this loads no parser."""
