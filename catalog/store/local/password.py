"""The generated password of a new server."""

import hashlib
import secrets

from .folder import USERNAME, ServerFolder, write_private

ROUNDS = 1024


def prepare_password(folder: ServerFolder) -> None:
    """Make a password if there is none, and leave it where a new Neo4j looks for its first.

    `neo4j-admin dbms set-initial-password` writes the same file, but costs a start of Java.
    Neo4j reads it only while it has no users.
    """
    password = folder.password()
    if password is None:
        password = secrets.token_hex(16)
        write_private(folder.password_file, f"{password}\n".encode())
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(ROUNDS):
        digest = hashlib.sha256(digest).digest()
    entry = f"{USERNAME}:SHA-256,{digest.hex()},{salt.hex()},{ROUNDS}:\n"
    write_private(folder.data / "dbms" / "auth.ini", entry.encode())
