"""Whether one column's values came from another's.

`match_numbers` and `match_texts` take plain values or a prepared column. To compare many pairs,
make one `NumberColumn` or `TextColumn` for each column and pass it every time: it keeps the
sorting, the profiles and the indexes, which cost more than rejecting a pair does.

Pass a column's repeats too, for text as for numbers. They show when a column has used up a small
domain, such as countries, so that holding the target's values proves nothing.

None means that nothing fits. A match whose values cannot tell has a low confidence and a `note` in
its evidence. `at_least` turns a match under that confidence into None before its pairs are made.
"""

from .model import Match, Pair
from .number_column import NumberColumn
from .numbers import match_numbers
from .text_column import TextColumn
from .texts import match_texts

__all__ = ["Match", "NumberColumn", "Pair", "TextColumn", "match_numbers", "match_texts"]
