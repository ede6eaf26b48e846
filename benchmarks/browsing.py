"""`headwater serve`, and Chromium to look at it with."""

import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

from .bench import HEADWATER, require

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def serving(environment: Mapping[str, str]) -> Iterator[str]:
    """Gives the server's URL."""
    command = [HEADWATER, "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as serve:
        try:
            words = serve.stdout.readline().split() if serve.stdout else []
            require(words, "the server did not start")
            yield words[-1]
        finally:
            serve.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)
