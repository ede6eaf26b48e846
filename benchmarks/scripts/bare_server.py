"""The least that a FastAPI server on Neo4j does: one node for an event, one query for a trace."""

import json
import os
import socket
import sys
from pathlib import Path
from typing import Any

import neo4j
import uvicorn
from fastapi import FastAPI, Request, Response

TEMPLATE: Any = Path(sys.argv[1]).read_text(encoding="utf-8")

app = FastAPI()
auth = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
driver = neo4j.AsyncGraphDatabase.driver(
    os.environ["NEO4J_URI"], auth=auth, notifications_min_severity="OFF"
)


@app.post("/api/v1/lineage")
async def event(request: Request) -> Response:
    event = json.loads(await request.body())
    await driver.execute_query(
        "CREATE (:BareEvent {run: $run, job: $job, type: $type})",
        {"run": event["run"]["runId"], "job": event["job"]["name"], "type": event["eventType"]},
        database_="neo4j",
    )
    return Response("{}", 201)


@app.get("/api/v1/trace")
async def trace(dataset: str, column: str) -> Response:
    given = {"dataset": dataset, "column": column, "namespace": None, "limit": None}
    found = await driver.execute_query(TEMPLATE, given, neo4j.RoutingControl.READ, "neo4j")
    return Response(json.dumps({"nodes": [dict(each) for each in found.records]}))


listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
listener.bind(("127.0.0.1", 0))
listener.listen()
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600)).run([listener])
