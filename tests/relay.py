"""A network between Headwater and its Neo4j, which fails in the ways that real ones do."""

import select
import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # the whole Bolt message


class Relay:
    """Passes TCP on to Neo4j. With an `ssl.SSLContext` it ends TLS, as a load balancer may."""

    def __init__(self, uri, tls=None):
        self._target, self._tls = (urlsplit(uri).hostname, urlsplit(uri).port), tls
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.uri = f"bolt://127.0.0.1:{self.port}"
        self.sent = []  # all that clients have sent
        self._sockets, self._cut, self._flowing = [], False, threading.Event()
        self._forgotten, self._trap = set(), None
        self._flowing.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Hang up on everyone, until `mend`."""
        self._cut = True
        while self._sockets:
            _hang_up(self._sockets.pop())

    def freeze(self):
        """Hold every byte back, until `mend`."""
        self._flowing.clear()

    def mend(self):
        self._cut = False
        self._flowing.set()

    def forget(self):
        """Drop all that the present connections carry, and tell neither end."""
        self._forgotten.update(self._sockets)

    def lose_reply_to(self, *requests):
        """Once a client has sent these bytes in turn, hang up on it when Neo4j replies."""
        self._trap = list(requests)

    @property
    def has_lost_a_reply(self):
        return self._trap == []

    def close(self):
        self.cut()
        self._flowing.set()
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self._cut:
                    near.close()
                else:
                    threading.Thread(target=self._serve, args=[near], daemon=True).start()

    def _serve(self, near):
        ends = [near]
        with suppress(OSError, ValueError):  # select's answer to a closed socket
            ends[0] = self._tls.wrap_socket(near, server_side=True) if self._tls else near
            ends.append(socket.create_connection(self._target))
            self._sockets += ends
            for each in ends:
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._pass_on(*ends)
        for each in ends:
            _hang_up(each)

    def _pass_on(self, near, far):
        doomed = False
        while not self._cut:
            for source in select.select([near, far], [], [])[0]:
                if not (data := source.recv(65536)) or (doomed and source is far):
                    return
                self._flowing.wait()
                if source is near:
                    self.sent.append(data)
                    if self._trap and self._trap[0] in data:
                        del self._trap[0]
                        doomed = not self._trap
                if source not in self._forgotten:
                    (far if source is near else near).sendall(data)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
