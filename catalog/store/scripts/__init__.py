"""SQL scripts, and the facts that are drawn from them."""
