"""Schemas and views from live databases."""
