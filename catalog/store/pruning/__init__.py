"""Pruning: removing history that no present answer rests on.

`inventory` reads what there is, `rows`, `runs` and `sources` each decide what of theirs goes, and
`removing` takes that away in steps, each of which leaves a sound catalog.
"""
