"""Regenerate the pinned list of Neo4j's jars: `python scripts/pin_neo4j.py 5.26.30`.

Resolving Neo4j's dependency tree takes over a minute, so it is done here, once, and
users fetch the finished list. The list holds coordinates, sizes and SHA-256 sums.
"""

import argparse
import hashlib
import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jgo.maven import Artifact, Dependency, MavenContext

PINS = Path(__file__).parents[1] / "catalog" / "store" / "local" / "neo4j-jars.json"


def pin(artifact: Artifact) -> dict[str, str | int]:
    content = artifact.resolve().read_bytes()
    parts = (artifact.groupId, artifact.artifactId, artifact.version, artifact.classifier)
    return {
        "coordinates": ":".join(filter(None, parts)),
        "size": len(content),
        "sha256": hashlib.sha256(content).hexdigest(),
    }


def main(version: str, into: Path, without: list[str]) -> None:
    with tempfile.TemporaryDirectory() as cache:
        maven = MavenContext(repo_cache=Path(cache), timeout=120)
        server = maven.project("org.neo4j", "neo4j").at_version(version).artifact()
        _, needed = maven.resolver.resolve([Dependency(server)])
        jars = [server] + [
            dependency.artifact
            for dependency in needed
            if dependency.scope in ("compile", "runtime") and dependency.type == "jar"
        ]
        jars = [jar for jar in jars if jar.artifactId not in without]
        with ThreadPoolExecutor(8) as pool:
            pins = {jar["coordinates"]: jar for jar in pool.map(pin, jars)}
    lines = ",\n".join("  " + json.dumps(pins[name]) for name in sorted(pins))
    into.write_text(f'{{"version": "{version}", "jars": [\n{lines}\n]}}\n')
    print(f"Pinned {len(pins)} jars in {into.name}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("--into", type=Path, default=PINS, help="another file to write")
    parser.add_argument("--without", action="append", default=[], help="an artifact to leave out")
    main(**vars(parser.parse_args()))
