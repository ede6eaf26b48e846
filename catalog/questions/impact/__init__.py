"""What a change, or a run that went wrong, reaches."""
