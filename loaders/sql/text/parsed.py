"""One statement of a script, and where in its file each part of it stands."""

from dataclasses import dataclass

from sqlglot import exp

from ...records import Gap


@dataclass(frozen=True, eq=False)
class Parsed:
    """`problem` says why there is no `tree`, or is a caveat on one.

    Trees are cached and shared, so copy one before changing it.
    """

    tree: exp.Expr | None
    text: str
    line: int
    problem: Gap | None = None

    def line_of(self, node: exp.Expr) -> int:
        """The file's line on which a node of the tree, or of a copy of it, has its first word."""
        around: exp.Expr | None = node
        while around is not None:
            if lines := [line for each in around.walk() if (line := each.meta_get("line"))]:
                return min(lines)
            around = around.parent
        return self.line
