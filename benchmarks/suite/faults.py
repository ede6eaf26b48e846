"""Through kills, dropped connections and a full disk, is any write lost or seen in part?"""

import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from headwater.catalog import Catalog, UnreachableError  # pyright: ignore[reportMissingImports]
from headwater.catalog.store.local import LocalServer  # pyright: ignore[reportMissingImports]

from ..bench import Bench, BenchmarkError, require
from ..relay import Relay
from ..results import Result, Target
from ..writers import CUSTOMERS, Events, Files, Loads, Writer

_FULL = {"client": 32, "server": 15, "neo4j": 3, "connection": 20, "disk": 1}
_QUICK = {"client": 3, "server": 1, "neo4j": 1, "connection": 3, "disk": 1}
_MOST_SENDS = 80  # about what one command makes
_PATIENCE = 600  # seconds; it only keeps a hang from lasting for ever
_SIZE = "size=4g"  # a tmpfs takes only the memory that is used
_NONE = Target("at most", 0)


def measure(bench: Bench) -> Iterator[Result]:
    seed = int(os.environ.get("HEADWATER_FAULT_SEED", "1"))
    counts, rng = _QUICK if bench.quick else _FULL, random.Random(seed)
    faults = list(Counter(counts).elements())
    rng.shuffle(faults)
    LocalServer(Path(bench.environment["HEADWATER_HOME"])).stop()  # ours is on a disk of its own
    with ExitStack() as stack:
        trial = _Trial(stack, bench, rng)
        with trial.under_load():
            for number, fault in enumerate(faults, 1):
                print(f"Fault {number} of {len(faults)}: {fault}", file=sys.stderr)
                getattr(trial, f"fail_{fault}")()
            trial.await_progress()
        lost, differences = trial.verify()
    unclean = [each for writer in trial.writers for each in writer.unclean]
    for problem in (*lost, *trial.halves, *unclean, *trial.alarms, *differences)[:50]:
        print(problem, file=sys.stderr)
    posts, files, *loads = (writer.acknowledged for writer in trial.writers)
    yield Result(
        "Kills",
        counts["client"] + counts["server"] + counts["neo4j"],
        None if bench.quick else Target("at least", 50),
        f"seed {seed}: {counts['client']} of a client, {counts['server']} of `serve`, "
        f"{counts['neo4j']} of Neo4j; also {counts['connection']} dropped connections, and a full "
        f"disk ({'a tmpfs' if trial.mounted else 'a limit on the size of files'})",
    )
    yield Result(
        "Acknowledged writes that are not there, whole and once",
        len(lost),
        _NONE,
        f"{posts:,} events ({trial.events.spooled:,} spooled), {files} files, {sum(loads)} loads",
    )
    yield Result("Writes seen in part", len(trial.halves), _NONE, f"{trial.reads:,} looks")
    refused = sum(writer.refused for writer in trial.writers)
    yield Result("Failures with no plain error", len(unclean), _NONE, f"{refused:,} failed tries")
    yield Result(
        "Differences that `db check` found",
        len(trial.alarms) + len(differences),
        _NONE,
        f"{trial.checks} checks under load, and one at the end",
    )


class _Trial:
    """Every process that it signals is one that it started."""

    def __init__(self, stack: ExitStack, bench: Bench, rng: random.Random) -> None:
        from tests.neo4j_server import short_lived

        self._rng = rng
        stack.enter_context(short_lived())  # settings with which a new server is soon up to speed
        self._disk = Path("disk").resolve()
        self.mounted = stack.enter_context(_small_disk(self._disk))
        self._neo4j = LocalServer(self._disk / "home")
        stack.callback(self._neo4j.stop)
        self._address = self._neo4j.start()
        environment = bench.environment | {
            "HEADWATER_HOME": str(self._neo4j.home),  # so the spool is on that disk too
            "NEO4J_PASSWORD": self._address.password,
        }

        def relay() -> Relay:
            made = Relay(lambda: urlsplit(self._address.uri).port or 0)
            stack.callback(made.close)
            return made

        self._reading = relay()
        self._catalog = stack.enter_context(
            Catalog(self._reading.uri, username="neo4j", password=self._address.password)
        )
        keys = "".join(f"{n}\n" for n in range(CUSTOMERS))
        Path("customers.csv").write_text(f"id\n{keys}", encoding="utf-8")
        self._catalog.rows.load("customers.csv", "customers", key="id")
        self.events = Events(relay(), environment)
        stack.callback(self.events.stop)
        self.events.serve()
        self._clients: list[Writer] = [Files(relay(), environment)]
        self._clients += [Loads(relay(), environment, name) for name in ("orders", "visits")]
        self.writers = [self.events, *self._clients]
        self._tasks: list[Future[None]] = []
        self.halves: list[str] = []
        self.alarms: list[object] = []
        self.reads = self.checks = 0

    @contextmanager
    def under_load(self) -> Iterator[None]:
        done = threading.Event()
        tasks = [*(writer.work for writer in self.writers), self._read, self._check]
        for writer in self.writers:  # in turn, so that Neo4j plans each query once
            writer.attempt()
        with ThreadPoolExecutor(len(tasks)) as pool:
            self._tasks = [pool.submit(task, done) for task in tasks]
            try:
                yield
            finally:
                done.set()
                for client in self._clients:
                    client.kill()
        for task in self._tasks:
            task.result()

    def _read(self, done: threading.Event) -> None:
        """Look at each write that is under way."""
        while not done.wait(0.25):
            for writer in self.writers:
                with suppress(UnreachableError):
                    if writer.seen(self._catalog, number := writer.acknowledged) == "part":
                        self.halves.append(f"{type(writer).__name__} {number} showed in part")
                    self.reads += 1

    def _check(self, done: threading.Event) -> None:
        while not done.wait(20):
            with suppress(UnreachableError):
                self.alarms += self._catalog.check()["differences"]
                self.checks += 1

    def fail_client(self) -> None:
        client = self._rng.choice(self._clients)
        self._at_some_moment(client.relay, client.kill)

    def fail_server(self) -> None:
        self._at_some_moment(self.events.relay, self.events.kill)
        self.events.serve()

    def fail_connection(self) -> None:
        relay = self._rng.choice([self._reading, *(writer.relay for writer in self.writers)])
        self._at_some_moment(relay, relay.drop)

    def fail_neo4j(self) -> None:
        process = psutil.Process(self._neo4j.status()["pid"])
        self._at_some_moment(self._rng.choice(self.writers).relay, process.kill)
        spooled = self.events.spooled
        self._await("an event to be spooled", lambda: self.events.spooled > spooled)
        self.events.serve()  # what it spooled must outlive it
        self._start_neo4j()

    def fail_disk(self) -> None:
        """Neo4j gives up on a database whose log it cannot write, so it is then restarted."""
        before = [client.refused for client in self._clients]
        with self._full_disk():
            self._await(
                "every client to meet the full disk",
                lambda: all(e.refused > n for e, n in zip(self._clients, before, strict=True)),
            )
        self._neo4j.stop()
        self._start_neo4j()

    def _start_neo4j(self) -> None:
        try:
            self._address = self._neo4j.start()
        except UnreachableError as error:  # the log is deleted with the disk
            log = Path(self._neo4j.status()["log"]).with_name("debug.log")
            lines = log.read_text(encoding="utf-8", errors="replace").splitlines()
            causes = [each for each in lines if " ERROR " in each or each.startswith("Caused by")]
            raise BenchmarkError("\n".join([str(error), *causes[-20:]])) from error
        self.await_progress()

    @contextmanager
    def _full_disk(self) -> Iterator[None]:
        if not self.mounted:
            require(sys.platform == "linux", "a full disk can be made only on Linux")
            process = psutil.Process(self._neo4j.status()["pid"])
            _, most = limits = process.rlimit(psutil.RLIMIT_FSIZE)
            process.rlimit(psutil.RLIMIT_FSIZE, (4096, most))
            yield
            process.rlimit(psutil.RLIMIT_FSIZE, limits)
            return
        _mount(self._disk, "remount,size=" + str(psutil.disk_usage(str(self._disk)).used + 2**23))
        with (self._disk / "ballast").open("wb", buffering=0) as ballast, suppress(OSError):
            while True:
                ballast.write(bytes(4096))
        yield
        (self._disk / "ballast").unlink()
        _mount(self._disk, f"remount,{_SIZE}")

    def _at_some_moment(self, relay: Relay, action: Callable[[], None]) -> None:
        """One time in three it is a commit, which then lands or not with nobody to hear."""
        sends, at_commit = self._rng.randint(1, _MOST_SENDS), self._rng.random() < 1 / 3
        self._await("the moment of a fault", relay.after(sends, at_commit, action).is_set)

    def await_progress(self) -> None:
        before = [writer.acknowledged for writer in self.writers]
        self._await(
            "every writer to succeed again",
            lambda: all(e.acknowledged > n for e, n in zip(self.writers, before, strict=True)),
        )

    def _await(self, what: str, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            for task in (each for each in self._tasks if each.done()):
                task.result()
            unclean = [each for writer in self.writers for each in writer.unclean[-1:]]
            require(time.monotonic() < deadline, f"it waited in vain for {what}. {unclean}")
            time.sleep(0.05)

    def verify(self) -> tuple[list[str], list[object]]:
        """The acknowledged writes that are not whole, and what `db check` finds."""
        self.events.serve()  # a start tries again what was set aside, with no wait
        self._await("the spool to drain", lambda: not self.events.waiting())
        lost = [
            f"{type(writer).__name__} {number} was acknowledged, and is {seen}"
            for writer in self.writers
            for number in range(writer.acknowledged)
            if (seen := writer.seen(self._catalog, number)) != "whole"
        ]
        return lost, self._catalog.check()["differences"]


@contextmanager
def _small_disk(folder: Path) -> Iterator[bool]:
    """A tmpfs, if this user may mount one."""
    folder.mkdir()
    try:
        _mount(folder, _SIZE)
    except (OSError, subprocess.CalledProcessError):
        mounted = False
    else:
        mounted = True
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


def _mount(folder: Path, options: str) -> None:
    command = ["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder]
    subprocess.run(command, check=True, capture_output=True)
