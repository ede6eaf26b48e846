"""Whether one column's values came from another's."""
