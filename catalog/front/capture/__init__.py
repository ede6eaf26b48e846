"""`Catalog.run` and `Catalog.capture`: running a job, and storing what was seen of it."""
