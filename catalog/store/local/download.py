"""Fetch Neo4j's jars into the cache that all homes share."""

import hashlib
import os
import re
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import requests
from platformdirs import user_cache_path

from ....loaders.errors import UnreachableError
from .notices import progress, turn
from .pins import Jar, Release

THREADS = 8
PAUSES = (0, 0.5, 2, 5)  # seconds before each attempt at a jar
TIMEOUTS = (10, 60)  # seconds to connect, and to wait for more bytes


def fetch(release: Release) -> list[Path]:
    """The release's jars, each checked against its pin and fetched if it fails the check."""
    cache = os.environ.get("HEADWATER_CACHE") or user_cache_path("headwater", appauthor=False)
    folder = Path(cache).expanduser().absolute() / f"neo4j-{release.version}"
    try:
        # A complete cache takes no lock, so it may be read-only.
        if missing := [jar for jar in release.jars if not _is_intact(folder, jar)]:
            folder.mkdir(parents=True, exist_ok=True)
            with turn(folder / "fetch.lock", "fetching Neo4j"):
                if missing := [jar for jar in missing if not _is_intact(folder, jar)]:
                    size = sum(jar.size for jar in missing)
                    with progress(f"Fetching Neo4j {release.version}", size) as advance:
                        _Download(folder, advance).run(missing)
    except OSError as error:
        raise UnreachableError(
            f"Cannot keep Neo4j's program in {folder}: {error.strerror or error}. "
            "Set HEADWATER_CACHE to a folder that you can write to, with 150 MB free."
        ) from error
    return [folder / jar.filename for jar in release.jars]


def _is_intact(folder: Path, jar: Jar) -> bool:
    try:
        with (folder / jar.filename).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == jar.sha256
    except FileNotFoundError:
        return False


def _repository() -> str:
    if mirror := os.environ.get("HEADWATER_MAVEN_URL"):
        return mirror.rstrip("/")
    from jgo.constants import MAVEN_CENTRAL_URL

    return MAVEN_CENTRAL_URL


class _Download:
    """One run over the missing jars. jgo's own fetch is not used: it opens two connections
    a jar and writes straight to the final name."""

    def __init__(self, folder: Path, advance: Callable[[int], None]) -> None:
        self._folder = folder
        self._advance = advance
        self._repository = _repository()
        self._session = requests.Session()
        self._abandoned = threading.Event()

    def run(self, jars: list[Jar]) -> None:
        largest_first = sorted(jars, key=lambda jar: -jar.size)
        with self._session, ThreadPoolExecutor(THREADS) as pool:
            try:
                for done in as_completed([pool.submit(self._get, jar) for jar in largest_first]):
                    done.result()
            finally:
                self._abandoned.set()  # After a failure or Ctrl-C, the other threads give up.

    def _get(self, jar: Jar) -> None:
        problem = None
        for pause in PAUSES:
            if self._abandoned.wait(pause):
                return
            try:
                problem = self._attempt(jar)
            except requests.RequestException as error:
                problem = _describe(error)
            if problem is None:
                return
        source = re.sub(r"(^|//)[^/]*@", r"\1", self._repository)  # A mirror's login stays secret.
        raise UnreachableError(
            f"Cannot fetch {jar.coordinates}, a part of Neo4j, from {source}: {problem}. "
            "Try again, which keeps what has arrived; or set HEADWATER_MAVEN_URL to a Maven "
            "mirror; or use a Neo4j of your own with --neo4j."
        )

    def _attempt(self, jar: Jar) -> str | None:
        """Put the jar in its place, or tell what was wrong."""
        url = f"{self._repository}/{jar.repository_path}"
        draft = self._folder / f"{jar.filename}.part"
        digest, size = hashlib.sha256(), 0
        try:
            with self._session.get(url, stream=True, timeout=TIMEOUTS) as response:
                if not response.ok:
                    return f"the answer was HTTP {response.status_code}"
                with draft.open("wb") as file:
                    for chunk in response.iter_content(1 << 16):
                        file.write(chunk)
                        digest.update(chunk)
                        size += len(chunk)
                        self._advance(len(chunk))
                        if size > jar.size or self._abandoned.is_set():
                            break
            if digest.hexdigest() != jar.sha256:
                return "what arrived does not match its pinned SHA-256 checksum"
            draft.replace(self._folder / jar.filename)
            size = 0
            return None
        finally:
            self._advance(-size)  # Bytes that were not kept come off the bar.
            draft.unlink(missing_ok=True)


def _describe(error: requests.RequestException) -> str:
    match error:
        case requests.exceptions.SSLError():
            return "no trusted TLS connection (REQUESTS_CA_BUNDLE can name your certificates)"
        case requests.exceptions.ProxyError():
            return "the proxy cannot be reached"
        case requests.Timeout():
            return "there was no answer in time"
        case requests.ConnectionError():
            return "the connection failed"
        case ValueError():
            return "that is not an http:// or https:// address"
        case _:
            return "the transfer broke off"
