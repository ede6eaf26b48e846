"""Messages from running tools, and the facts that are drawn from them."""
