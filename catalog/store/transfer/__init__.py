"""Export and import. A file carries facts and rows, and an import works the view out again."""
