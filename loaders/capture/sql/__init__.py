"""Running SQL, and following its rows. See docs/capture.md."""

from .script import ScriptCapture, ScriptError, Target, run_script, target_of

__all__ = ["ScriptCapture", "ScriptError", "Target", "run_script", "target_of"]
