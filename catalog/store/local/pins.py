"""The pinned list of Neo4j's jars, as `scripts/pin_neo4j.py` writes it."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Jar:
    coordinates: str  # group:artifact:version[:classifier]
    size: int
    sha256: str

    @property
    def filename(self) -> str:
        """Its name in the cache. The group is part of it, as artifact names repeat."""
        return self.coordinates.replace(":", "-") + ".jar"

    @property
    def repository_path(self) -> str:
        group, artifact, version, *classifier = self.coordinates.split(":")
        name = "-".join([artifact, version, *classifier])
        return f"{group.replace('.', '/')}/{artifact}/{version}/{name}.jar"


@dataclass(frozen=True)
class Release:
    version: str
    jars: tuple[Jar, ...]


def pinned_release() -> Release:
    pins = json.loads(Path(__file__).with_name("neo4j-jars.json").read_bytes())
    return Release(pins["version"], tuple(Jar(**jar) for jar in pins["jars"]))
