"""Flows: the reads that transforms have joined together, and what filtered or sorted them."""

from collections.abc import Iterable

from .origins import Origins


class Flow:
    """A set in a union-find structure. Only the `root` of a set holds its state."""

    def __init__(self) -> None:
        self._parent: Flow | None = None
        self._size = 1
        self.influences: dict[tuple[Origins, str | None], None] = {}  # each with its expression
        self.written_at: int | None = None  # its first write since a transform last touched it

    @property
    def root(self) -> "Flow":
        flow = self
        while flow._parent is not None:
            flow = flow._parent
        return flow

    @staticmethod
    def join(flows: Iterable["Flow | None"]) -> "Flow | None":
        roots = list(dict.fromkeys(flow.root for flow in flows if flow))
        if not roots:
            return None
        largest = max(roots, key=lambda root: root._size)
        for root in roots:
            if root is not largest:
                root._parent = largest
                largest._size += root._size
                largest.influences |= root.influences
        largest.written_at = None
        return largest
