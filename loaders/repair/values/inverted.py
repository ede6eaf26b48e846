"""From a key to the places that have it."""


class InvertedIndex:
    """Most keys have one place, and a list for each would take most of the time to build."""

    def __init__(self, keys: list[str]) -> None:
        self._last = dict(zip(keys, range(len(keys)), strict=True))
        self._earlier: dict[str, list[int]] = {}
        if len(self._last) < len(keys):
            for place in sorted(set(range(len(keys))).difference(self._last.values())):
                self._earlier.setdefault(keys[place], []).append(place)

    def __getitem__(self, key: str) -> list[int]:
        """Empty for an unknown key."""
        last = self._last.get(key)
        return [] if last is None else [*self._earlier.get(key, ()), last]
