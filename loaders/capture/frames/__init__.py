"""Following rows and cells through pandas, with no change to the script.

`patching` wraps pandas, and hands each outermost call to the rule that `calls.RULES` has for it.
A rule works out the result's `Shadow`, which the `Ledger` keeps for as long as the result lives.
Readers and writers leave events in the `Journal`, which become datasets when the run ends.
"""

from .watch import Watch, capturing

__all__ = ["Watch", "capturing"]
