"""Running SQL, and following its rows. See docs/capture-sql.md."""

from .script import ScriptCapture, ScriptError, Target, run_script, target_of

__all__ = ["ScriptCapture", "ScriptError", "Target", "run_script", "target_of"]
