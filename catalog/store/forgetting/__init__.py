"""Erasing a person from the rows, and keeping their values from coming back."""
