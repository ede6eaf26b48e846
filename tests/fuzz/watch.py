"""Turns a hang into a failure."""

import faulthandler
import signal
import sys
from contextlib import contextmanager


class Hang(BaseException):
    """Not an `Exception`, so that no reader can take it for bad input."""


@contextmanager
def no_hang(seconds=20):
    """The seconds are of CPU time, so a busy machine changes nothing. Code that never returns to
    Python cannot be interrupted: after much longer, it ends the process with a traceback."""

    def interrupt(*_):
        raise Hang

    faulthandler.dump_traceback_later(300 + seconds, exit=True, file=sys.__stderr__)
    if timed := hasattr(signal, "setitimer"):
        signal.signal(signal.SIGPROF, interrupt)
        signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        if timed:
            signal.setitimer(signal.ITIMER_PROF, 0)
        faulthandler.cancel_dump_traceback_later()
