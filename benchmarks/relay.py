"""A TCP relay to a port on loopback, which can act at a chosen moment of the conversation."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

_HOST = "127.0.0.1"
_COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # the message in Bolt


@dataclass
class _Trap:
    sends: int
    at_commit: bool
    action: Callable[[], None]
    sprung: threading.Event = field(default_factory=threading.Event)


class Relay:
    """Moments are counted in what clients send, so they do not depend on the machine's speed."""

    def __init__(self, target: Callable[[], int]) -> None:
        self._target = target
        self._listener = socket.create_server((_HOST, 0))
        self._sockets: set[socket.socket] = set()
        self._trap: _Trap | None = None
        self._turn = threading.Lock()
        self.uri = f"bolt://{_HOST}:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def after(self, sends: int, at_commit: bool, action: Callable[[], None]) -> threading.Event:
        """Act once that many more sends have passed, or at the first commit after them.

        The last send reaches the server, and no reply to it gets back before the action.
        """
        self._trap = trap = _Trap(sends, at_commit, action)
        return trap.sprung

    def drop(self) -> None:
        for each in list(self._sockets):
            _cut(each)

    def close(self) -> None:
        _cut(self._listener)
        self._listener.close()
        self.drop()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, suppress(OSError), socket.create_connection((_HOST, self._target())) as server:
            for each in (client, server):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets.add(client)
            replies = threading.Thread(target=self._replies, args=[server, client], daemon=True)
            replies.start()
            with suppress(OSError):
                while data := client.recv(2**16):
                    self._send(server, data)
            _cut(server)
            replies.join()
            self._sockets.discard(client)

    def _send(self, server: socket.socket, data: bytes) -> None:
        with self._turn:
            if trap := self._trap:
                trap.sends -= 1
                if trap.sends <= 0 and (data.endswith(_COMMIT) or not trap.at_commit):
                    server.sendall(data)
                    self._trap = None
                    trap.action()
                    trap.sprung.set()
                    return
        server.sendall(data)

    def _replies(self, server: socket.socket, client: socket.socket) -> None:
        with suppress(OSError):
            while data := server.recv(2**16):
                with self._turn:
                    pass  # wait for an action that is under way
                client.sendall(data)
        _cut(client)


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
