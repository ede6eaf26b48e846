"""The socket. It is bound before anything slow starts, so that a taken port is told at once."""

import errno
import os
import socket

from ...loaders.errors import InputError, quoted
from .access import is_loopback
from .settings import Settings

_BACKLOG = 2048


def listen(settings: Settings) -> socket.socket:
    host, port = settings.host, settings.port
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"--host {quoted(host)} is no address or known name.") from None
    family, kind, protocol, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    if not is_loopback(str(address[0])) and not settings.tokens:
        raise InputError(
            f"Other machines can reach {host}, so it needs bearer tokens. Set "
            "HEADWATER_WRITE_TOKENS for the tools and HEADWATER_READ_TOKENS for questions."
        )
    try:
        bound = socket.create_server(address, family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} of {host} is in use. Choose another with --port; 0 picks a free one."
            ) from None
        why = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Port {port} of {host} cannot be used: {why}.") from None
    # asyncio turns Nagle's delay off only for a socket that names TCP as its protocol.
    return socket.socket(family, kind, protocol, bound.detach())


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
