"""The view: datasets, columns, jobs and the edges between them, as the facts imply.

One computation, `Resolver`, serves twice. Publishing stores its result as the public graph,
and a question with `--as-of` asks it directly.
"""
