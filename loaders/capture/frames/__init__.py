"""Following rows through pandas."""
