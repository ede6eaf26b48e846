"""From SQL text to parsed statements."""
