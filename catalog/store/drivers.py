"""The driver for an address: its scheme, whom it trusts, and how long its connections last."""

import os
import re
import ssl
from pathlib import Path
from typing import Any

import neo4j

from ...loaders.errors import InputError
from .local import Address

CA_VARIABLE = "HEADWATER_NEO4J_CA"

_IDLE_SECONDS = 30  # a pooled connection that has lain for longer is tested before use
# That test waits a minute on a connection that a load balancer dropped without a word. They do
# so after four idle minutes or more, and by then the pool has given the connection up by age.
_LIFETIME_SECONDS = 180


def checked(uri: str) -> str:
    if "@" in uri:  # not echoed, since it holds a password
        raise InputError(
            "The Neo4j address holds a login. Give that in NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    found = re.fullmatch(
        r"(bolt|neo4j)(\+s|\+ssc)?://(\[[\w:.]+\]|[\w.-]+)(?::(\d+))?([/?].*)?", uri
    )
    if not found or int(found[4] or 0) > 65535:
        raise InputError(f"{uri!r} is not a Neo4j address. Write it as bolt://localhost:7687.")
    return uri


def is_routed(uri: str) -> bool:
    """Whether the driver chooses a member of a cluster for each transaction."""
    return uri.startswith("neo4j")


def authority_for(uri: str) -> Path | None:
    """The file of a private CA, which is then the only one trusted."""
    if not (name := os.environ.get(CA_VARIABLE)):
        return None
    if not uri.partition("://")[0].endswith("+s"):
        raise InputError(
            f"{CA_VARIABLE} is set, but {uri} would check no certificate. "
            "Begin the address with neo4j+s:// or bolt+s://, or unset the variable."
        )
    path = Path(name).expanduser().absolute()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise InputError(f"{CA_VARIABLE} names {path}, which holds no PEM certificate.") from None
    except OSError as error:
        raise InputError(f"{CA_VARIABLE} names {path}: {error.strerror}.") from None
    return path


def new_driver(address: Address, authority: Path | None, retry_seconds: float) -> neo4j.Driver:
    uri = address.uri
    trust: dict[str, Any] = {}
    if authority:  # the driver takes these only with a scheme that says nothing of TLS
        uri = uri.replace("+s://", "://", 1)
        trust = {"encrypted": True, "trusted_certificates": neo4j.TrustCustomCAs(str(authority))}
    return neo4j.GraphDatabase.driver(
        uri,
        auth=(address.username, address.password) if address.password else None,
        connection_timeout=10,
        liveness_check_timeout=_IDLE_SECONDS,
        max_connection_lifetime=_LIFETIME_SECONDS,
        max_transaction_retry_time=retry_seconds,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
        fetch_size=10_000,
        **trust,
    )
