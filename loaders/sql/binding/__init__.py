"""Binding the names in parsed SQL to tables and columns."""
