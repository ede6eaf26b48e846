"""What a start tells Java and Neo4j: memory, the port, the class path."""

import os
import re
import sys
from pathlib import Path

import psutil

from ....loaders.errors import UnreachableError
from .folder import HOST, ServerFolder, write_private

ARGUMENTS_FILE = "conf/java.args"

JAVA_OPTIONS = (
    "-XX:+UseParallelGC",  # Loads want throughput more than short pauses.
    "-XX:+ExitOnOutOfMemoryError",  # The next command restarts a dead server, not a wedged one.
    # Verifying classes takes a quarter of the start, and the jars' checksums were just checked.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-Djava.awt.headless=true",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
)

NEO4J_CONF = """\
# Headwater writes this file anew at every start.
server.bolt.listen_address={host}:{port}
server.bolt.advertised_address={host}:{port}
server.http.enabled=false
server.https.enabled=false
server.bolt.telemetry.enabled=false
dbms.usage_report.enabled=false
server.memory.pagecache.size={page_cache}m
# Without this, LOAD CSV may read any file of the user's.
server.directories.import=import
# Transaction logs serve only crash recovery here, and would otherwise take gigabytes.
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
# By default a stop idles for ten seconds, in case more network traffic comes.
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
"""


def heap_megabytes() -> int:
    text = os.environ.get("HEADWATER_HEAP", "").strip()
    if not text:
        return max(512, min(2048, _memory_megabytes() // 4))
    if size := re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?([mg])(?:i?b)?", text.lower()):
        megabytes = int(float(size[1]) * (1024 if size[2] == "g" else 1))
        if megabytes >= 256:
            return megabytes
    raise UnreachableError(
        f"Cannot start Neo4j: HEADWATER_HEAP is {text!r}. Give a size of 256m or more, such as 4g."
    )


def write_settings(folder: ServerFolder, jars: list[Path], port: int, heap: int) -> None:
    # Pages take memory only once they are used, so a small catalog does not pay for this.
    page_cache = max(128, min(2048, _memory_megabytes() // 8))
    conf = NEO4J_CONF.format(host=HOST, port=port, page_cache=page_cache)
    write_private(folder.path / "conf" / "neo4j.conf", conf.encode())

    # The class path is longer than Windows lets a command line be.
    arguments = [f"-Xmx{heap}m", *JAVA_OPTIONS, "-cp", _class_path(jars)]
    text = "".join(f"{_quote(argument)}\n" for argument in arguments)
    content = text.encode("mbcs", "replace") if sys.platform == "win32" else os.fsencode(text)
    write_private(folder.path / ARGUMENTS_FILE, content)


def _class_path(jars: list[Path]) -> str:
    if os.pathsep in str(jars[0]):
        raise UnreachableError(
            f"Java cannot load Neo4j from {jars[0].parent}, as the path holds {os.pathsep!r}. "
            "Set HEADWATER_CACHE to another folder."
        )
    return os.pathsep.join(map(str, jars))


def _quote(argument: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
    return f'"{argument.translate(escapes)}"'


def _memory_megabytes() -> int:
    """The machine's memory, or the container's limit where that is less."""
    sizes = [psutil.virtual_memory().total]
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        try:
            sizes.append(int(Path("/sys/fs/cgroup", limit).read_text()))
        except (OSError, ValueError):
            continue
    return min(sizes) >> 20
