"""Facts: what was said, and when. Everything in the view is computed from them."""
