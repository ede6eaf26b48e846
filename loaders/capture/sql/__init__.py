"""Running SQL, and following its rows."""
