"""The library's front door: `Catalog`, and the checking of what callers pass to it."""
