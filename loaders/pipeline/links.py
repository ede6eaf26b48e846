"""Lineage between two frames, through groups, so that n rows from m rows takes n + m entries."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .frames import NONE, Positions


class Links(NamedTuple):
    """Each output comes from all the inputs that share a group with it. Rows are positions."""

    outputs: Positions
    output_groups: Positions
    input_groups: Positions
    inputs: Positions
    inexact: Positions = NONE  # the groups that may be wider than the truth

    @classmethod
    def of(cls, groups: Iterable[tuple[Iterable[int], Iterable[int], bool]]) -> "Links":
        """From each group's outputs, its inputs, and whether it is exact."""
        found = [(list(outs), list(ins), exact) for outs, ins, exact in groups]
        numbers = np.arange(len(found))
        return cls(
            np.array([each for outs, _, _ in found for each in outs], np.intp),
            np.repeat(numbers, [len(outs) for outs, _, _ in found]).astype(np.intp),
            np.repeat(numbers, [len(ins) for _, ins, _ in found]).astype(np.intp),
            np.array([each for _, ins, _ in found for each in ins], np.intp),
            np.array([n for n, (_, _, exact) in enumerate(found) if not exact], np.intp),
        )

    def forward(self, inputs: Positions) -> tuple[Positions, bool]:
        """The outputs that come from any of these inputs, and whether that is exact."""
        groups = self.input_groups[np.isin(self.inputs, inputs)]
        reached = np.isin(self.output_groups, groups)
        exact = not np.isin(self.output_groups[reached], self.inexact).any()
        return np.unique(self.outputs[reached]), exact
