"""Asking a capture, with no catalog, where its rows and cells come from.

Datasets go by the last part of their names, and rows by position from 0.
"""

from collections import defaultdict

from headwater.loaders.capture.composing import compose


def short(name):
    return name.name.rpartition(".")[2]


class Asked:
    """`asked.rows("report", 0)` is `{"orders": {0, 1}}`. It goes one stored table back."""

    def __init__(self, capture):
        self.capture = capture
        self.tables = {short(each.dataset): each for each in capture.tables}
        self.lineage = {short(name): each for name, each in compose(capture).items()}
        self._members = {}

    def values(self, dataset, when=None):
        """Its rows as they were left, else as they were found."""
        table = self.tables[dataset]
        snapshot = getattr(table, when) if when else table.left or table.found
        return list(map(tuple, snapshot.table.rows()))

    def parents(self, link, row):
        if id(link) not in self._members:
            members = self._members[id(link)] = defaultdict(list)
            for near, far in zip(*(each.tolist() for each in link.edges.rows), strict=True):
                members[near].append(far)
            for near, far in zip(*(each.tolist() for each in link.edges.sets), strict=True):
                members[near].append(~far)
        members = self._members[id(link)]
        found, pending = set(), [row]
        while pending:
            new = set(members.get(pending.pop(), ())) - found
            found |= new
            pending += (each for each in new if each < 0)
        return {each for each in found if each >= 0}

    def rows(self, dataset, row, *, indirect=False):
        """The direct parents, or those that only influence it."""
        found = {True: defaultdict(set), False: defaultdict(set)}
        for link in self.lineage[dataset].links:
            found[bool(link.influence)][short(link.parent.dataset)] |= self.parents(link, row)
        if indirect:
            found[True] = {name: rows - found[False][name] for name, rows in found[True].items()}
        return {name: rows for name, rows in found[indirect].items() if rows}

    def cells(self, dataset, row, column):
        """Each (dataset, row, column) whose value flows here. A counted row has no column."""
        return {
            (short(link.parent.dataset), parent, flow.column)
            for link in self.lineage[dataset].links
            for flow in link.flows.cells.get(column, ())
            if not flow.influence
            for parent in self.parents(link, row)
        }

    def exact(self, dataset, row, column):
        return all(
            link.exact and flow.exact
            for link in self.lineage[dataset].links
            for flow in link.flows.cells.get(column, ())
            if not flow.influence and self.parents(link, row)
        )

    def dropped(self, dataset, source):
        """Why each row of `source` is missing from `dataset`."""
        return {
            row: reason
            for side, fates in self.lineage[dataset].fates.items()
            if short(side.dataset) == source
            for reason, rows in fates.dropped.items()
            for row in rows.tolist()
        }

    def gaps(self, dataset, row, column=None):
        return [
            hole.gap
            for hole in self.lineage[dataset].holes
            if row in hole.rows and (column is None or column in hole.columns)
        ]

    def edge_count(self, dataset):
        links = self.lineage[dataset].links
        return sum(len(each.edges.rows.near) + len(each.edges.sets.near) for each in links)
