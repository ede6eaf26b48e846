"""Two `headwater serve` processes, with one Neo4j and one home."""

import json
from concurrent.futures import ThreadPoolExecutor

RUNS = 6


def test_two_servers_share_runs_and_a_spool(relay, serving, connect, catalog, event, monkeypatch):
    monkeypatch.setenv("HEADWATER_NEO4J", relay.uri)

    def halves(name):
        """Only the START names the input, and only the COMPLETE the output."""
        start = {"eventType": "START", "eventTime": "2024-05-01T09:00:00Z", "outputs": []}
        return event(name) | start, event(name) | {"inputs": []}

    def split(prefix):
        """Each run's START goes to one server while its COMPLETE goes to the other."""

        def send(url, event):
            with connect(url) as api:
                return api.emit(event).status_code

        events = [half for n in range(RUNS) for half in halves(f"{prefix}{n}")[:: (-1) ** n]]
        with ThreadPoolExecutor(4) as pool:
            return set(pool.map(send, [first_url, second_url] * RUNS, events))

    with (
        serving("--log-format", "json") as (first, first_url),
        serving("--no-request-log") as (second, second_url),
    ):
        one, other = connect(first_url), connect(second_url)
        assert split("live") <= {201, 202}  # 202 on a machine too busy to answer a probe
        one.drained()
        relay.cut()
        assert one.ask("health")["store"] == other.ask("health")["store"] == "unreachable"
        assert split("late") == {202}
        assert one.ask("health")["spool"] == other.ask("health")["spool"]
        assert other.ask("health")["spool"]["messages"] == 2 * RUNS

        first.kill()  # the other stores what this one spooled
        relay.mend()
        assert other.drained()["spool"] | {"limit": 0} == dict.fromkeys(
            ("messages", "set_aside", "bytes", "limit"), 0
        )
        second.kill()
        log = [json.loads(line) for line in first.stderr]
        assert "/api/v1/lineage" not in second.stderr.read()
    assert sum(each.get("stored", 0) + each.get("spooled", 0) for each in log) == 2 * RUNS
    assert "WARNING" in {each["level"] for each in log}

    runs = catalog.query(
        "MATCH (:Dataset {name: 'raw'})-[:HAS_VERSION]->()<-[:READ]-(r:Run)-[:WROTE]->(v) "
        "MATCH (d:Dataset)-[:HAS_VERSION]->(v) RETURN d.name AS output ORDER BY output"
    )
    names = [f"{prefix}{n}" for prefix in ("late", "live") for n in range(RUNS)]
    assert [each["output"] for each in runs] == names
    downstream = catalog.trace("raw", column="id", down=True)["nodes"]
    assert sorted(each["dataset"] for each in downstream) == [*names, "raw"]
