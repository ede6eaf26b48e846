"""Tells the statements that cannot carry lineage, by their first words."""

from .lexing import Lexeme
from .scanning import words

_VERBS = words(
    "GRANT REVOKE DENY VACUUM ANALYZE ANALYSE COMMIT ROLLBACK ABORT SAVEPOINT SAVE RELEASE START "
    "BEGIN END SHOW DESCRIBE DESC EXPLAIN PRAGMA LOCK UNLOCK RESET UNSET DISCARD REINDEX CLUSTER "
    "CHECKPOINT LISTEN UNLISTEN NOTIFY DEALLOCATE CLOSE FLUSH OPTIMIZE MSCK REFRESH INSTALL DBCC "
    "WAITFOR KILL SECURITY REASSIGN COLLECT COMPUTE INVALIDATE UNCACHE LIST LS PURGE REVERT "
    "RECONFIGURE BACKUP CHECK REPAIR ENABLE DISABLE DETACH MOVE QUIT"
)
_SETTINGS = words("SET USE DECLARE COMMENT ATTACH")
_HOLD_DATA = words("TABLE VIEW STREAM PIPE RULE DICTIONARY SYNONYM")
_CONTAINERS = words("SCHEMA DATABASE CATALOG")
_OTHER_OBJECTS = words(
    "INDEX SEQUENCE ROLE USER LOGIN GROUP EXTENSION TYPE DOMAIN POLICY STATISTICS WAREHOUSE "
    "SESSION SYSTEM PRIVILEGES FUNCTION PROCEDURE PROC TRIGGER AGGREGATE OPERATOR CAST COLLATION "
    "SERVER PUBLICATION SUBSCRIPTION TABLESPACE LANGUAGE FORMAT INTEGRATION SECRET CREDENTIAL KEY "
    "CERTIFICATE TAG TASK EVENT PACKAGE MACRO STAGE SEARCH WRAPPER AUTHORIZATION SHARE MONITOR"
)
_OBJECTS = _HOLD_DATA | _CONTAINERS | _OTHER_OBJECTS
# ALTER TABLE with none of these changes neither the columns nor the rows.
_RESHAPING = words("ADD DROP RENAME MODIFY CHANGE TYPE SWAP EXCHANGE SWITCH ATTACH APPEND REPLACE")
_RESHAPING |= words("UPDATE DELETE SCHEMA TRANSFER AS ALTER")
_NO_COLUMN = words(
    "CONSTRAINT INDEX KEY PRIMARY FOREIGN UNIQUE CHECK DEFAULT GENERATED POLICY STATISTICS STORAGE"
)


def is_inert(statement: list[Lexeme]) -> bool:
    """Whether it is not worth parsing."""
    keys = [each.key for each in statement[:16]]
    if keys[0] in ("CREATE", "ALTER", "DROP"):
        return _object(keys) in _OTHER_OBJECTS
    if keys[0] == "LOAD":  # an extension
        return len(keys) == 2
    return keys[0] in _VERBS or keys[:2] == ["UPDATE", "STATISTICS"]


def is_dispensable(statement: list[Lexeme]) -> bool:
    """Whether no lineage is lost if it cannot be parsed."""
    keys = [each.key for each in statement]
    if keys[0] not in ("CREATE", "ALTER", "DROP"):
        return keys[0] in _SETTINGS and keys[0] != "USE"
    if _object(keys[:16]) in _CONTAINERS:
        return keys[0] != "DROP" and {"CLONE", "RENAME", "SWAP", "TRANSFER"}.isdisjoint(keys)
    if keys[0] != "ALTER":
        return False
    actions = [index for index, key in enumerate(keys) if index and key in _RESHAPING]
    return not actions or (
        "TYPE" not in keys
        and all(
            not _NO_COLUMN.isdisjoint(
                keys[index + 1 : index + (6 if keys[index] == "ALTER" else 2)]
            )
            or keys[index - 2 : index + 1]
            in (["GENERATED", "ALWAYS", "AS"], ["BY", "DEFAULT", "AS"])
            or keys[index - 1] == "ON"
            for index in actions
        )
    )


def _object(keys: list[str]) -> str | None:
    return next((key for key in keys if key in _OBJECTS), None)
