"""`Catalog.repair`: searching tables for lineage, and storing what the user accepts."""
