"""Lineage as a picture, from left to right.

`of_KIND` says what there is to draw in the terms of `picture`. `cards` gives each card its size,
`layout` places the cards, `routing` bends the links, and `svg` writes it all.
"""

from .style import STYLE, STYLE_HASH

__all__ = ["STYLE", "STYLE_HASH"]
