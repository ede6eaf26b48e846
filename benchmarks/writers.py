"""Writers that go on through faults. Each can tell whether a write shows whole, in part or not."""

import json
import subprocess
import threading
import uuid
from abc import ABC, abstractmethod
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import requests
from headwater.catalog import Catalog, NotFoundError  # pyright: ignore[reportMissingImports]

from . import hourly
from .bench import HEADWATER, require
from .relay import Relay

Seen = Literal["whole", "part", "absent"]

CUSTOMERS = 1000
_THOUSANDS = (1, 3, 1, 2, 25, 1, 2)  # the largest takes several transactions to stage
_CHAIN = 20
_UNREACHABLE = 3
_PAUSE = 0.25  # seconds


class Writer(ABC):
    """Makes writes 0, 1, 2 and so on. One that is not acknowledged is sent again."""

    def __init__(self, relay: Relay, environment: dict[str, str]) -> None:
        self.relay = relay
        self.environment = environment | {"HEADWATER_NEO4J": relay.uri}
        self.acknowledged = 0
        self.refused = 0
        self.pause = _PAUSE
        self.unclean: list[str] = []  # failures that were not a plain "try again"
        self.process: subprocess.Popen[str] | None = None

    def work(self, done: threading.Event) -> None:
        while not done.wait(self.pause):
            self.attempt()

    def attempt(self) -> None:
        if self.write(self.acknowledged):
            self.acknowledged += 1
        else:
            self.refused += 1

    def kill(self) -> None:
        if self.process:
            self.process.kill()

    @abstractmethod
    def write(self, number: int) -> bool: ...

    @abstractmethod
    def seen(self, catalog: Catalog, number: int) -> Seen: ...

    def _command(self, command: str) -> bool:
        self.process = process = subprocess.Popen(
            [HEADWATER, *command.split()],
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        _, errors = process.communicate()
        if process.returncode not in (0, _UNREACHABLE, -9) or "Traceback" in errors:
            self.unclean.append(f"{command}: exit {process.returncode}: {errors}")
        return process.returncode == 0


class Files(Writer):
    """Ingests a chain of jobs, as a catalog file and as a file of events by turns."""

    def write(self, number: int) -> bool:
        steps = [(f"f{number}_{n}", f"f{number}_{n + 1}") for n in range(_CHAIN)]
        if number % 2:
            file = hourly.write("chain.jsonl", (_event(b, 0, a, b) for a, b in steps))
        else:
            file = f"chain{number}.json"
            jobs = [{"name": b, "reads": [a], "writes": [b]} for a, b in steps]
            Path(file).write_text(json.dumps({"jobs": jobs}), encoding="utf-8")
        return self._command(f"ingest {file}")

    def seen(self, catalog: Catalog, number: int) -> Seen:
        try:
            steps = len(catalog.trace(f"f{number}_0", down=True)["edges"])
        except NotFoundError:
            return "absent"
        return "whole" if steps == _CHAIN else "part"


class Loads(Writer):
    """Appends rows that point at customers. Each customer gets one child in each thousand."""

    def __init__(self, relay: Relay, environment: dict[str, str], dataset: str) -> None:
        super().__init__(relay, environment)
        self._dataset = dataset

    def write(self, number: int) -> bool:
        name, size = self._dataset, _THOUSANDS[number % len(_THOUSANDS)] * CUSTOMERS
        lines = (f"{number}-{n},{number},{n % CUSTOMERS}\n" for n in range(size))
        Path(f"{name}.csv").write_text("id,load,customer\n" + "".join(lines), encoding="utf-8")
        options = f"--dataset {name} --key id --mode append --from customers=customer"
        return self._command(f"rows load {name}.csv {options}")

    def seen(self, catalog: Catalog, number: int) -> Seen:
        """By its first row and then its last, each once and with its parent."""
        thousands = _THOUSANDS[number % len(_THOUSANDS)]
        if number == self.acknowledged:  # staged rows already point at their parents
            nodes = catalog.trace("customers", key="0", down=True, limit=0)["nodes"]
            ours = (each["values"] for each in nodes if each["dataset"] == self._dataset)
            if sum(each["load"] == str(number) for each in ours) not in (0, thousands):
                return "part"
        found = []
        for row in (0, thousands * CUSTOMERS - 1):
            try:
                found.append(len(catalog.trace(self._dataset, key=f"{number}-{row}")["edges"]))
            except NotFoundError:
                return "part" if found else "absent"
        return "whole" if found == [1, 1] else "part"


class Events(Writer):
    """Posts to a `serve` of its own. Each event fills a new table of 20 columns."""

    def __init__(self, relay: Relay, environment: dict[str, str]) -> None:
        super().__init__(relay, environment)
        self.url = ""
        self.spooled = 0

    def serve(self) -> None:
        self.stop()
        with Path("serve.log").open("a", encoding="utf-8") as log:
            self.process = subprocess.Popen(
                [HEADWATER, "serve", "--port", "0"],
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        words = (word for line in self.process.stdout or () for word in line.split())
        url = next((word for word in words if word.startswith("http")), "")
        require(url, f"serve did not start: {Path('serve.log').read_text('utf-8')[-2000:]}")
        self.url = url

    def stop(self) -> None:
        self.url = ""
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def waiting(self) -> int:
        spool = requests.get(f"{self.url}/health", timeout=60).json()["spool"]
        return spool["messages"] + spool["set_aside"]

    def write(self, number: int) -> bool:
        event = _event(f"post{number % 10}", number, f"source{number % 10}", f"e{number}")
        try:
            reply = requests.post(f"{self.url}/api/v1/lineage", json=event, timeout=120)
        except requests.RequestException:
            return False
        self.pause = _PAUSE if reply.status_code == 201 else 10 * _PAUSE  # or the spool never ends
        if reply.status_code == 202:
            self.spooled += 1
        elif reply.status_code not in (201, 503):
            self.unclean.append(f"event {number}: {reply.status_code}: {reply.text}")
        return reply.ok

    def seen(self, catalog: Catalog, number: int) -> Seen:
        try:
            last = catalog.trace(f"e{number}", column=hourly.COLUMNS[-1])
            columns = catalog.show(f"e{number}")["columns"]
        except NotFoundError:
            return "absent"
        runs = [edge["run"] for edge in last["edges"]]
        is_whole = runs == [_run_id(f"e{number}")] and len(columns) == len(hourly.COLUMNS)
        return "whole" if is_whole else "part"


def _run_id(target: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, target))


def _event(job: str, minute: int, source: str, target: str) -> dict[str, Any]:
    read, written = ({"namespace": "default", "name": name} for name in (source, target))
    facets = {
        "schema": {"fields": [{"name": name, "type": "integer"} for name in hourly.COLUMNS]},
        "columnLineage": {
            "fields": {name: {"inputFields": [read | {"field": name}]} for name in hourly.COLUMNS}
        },
    }
    return {
        "eventType": "COMPLETE",
        "eventTime": (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=minute)).isoformat(),
        "run": {"runId": _run_id(target)},
        "job": {"namespace": "default", "name": job},
        "inputs": [read],
        "outputs": [written | {"facets": facets}],
    }
