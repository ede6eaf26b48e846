"""Finds where a T-SQL statement ends, which takes no semicolon."""

from .lexing import Lexeme
from .scanning import key_at, opens_cte, outermost, words

_OPENERS = words(
    "SELECT INSERT UPDATE DELETE MERGE WITH CREATE ALTER DROP TRUNCATE DECLARE SET EXEC EXECUTE "
    "IF ELSE WHILE BEGIN END RETURN PRINT RAISERROR THROW COMMIT ROLLBACK SAVE USE GRANT DENY "
    "REVOKE OPEN CLOSE FETCH DEALLOCATE BREAK CONTINUE GOTO WAITFOR DBCC BULK CHECKPOINT"
)
_WRITES = words("INSERT UPDATE DELETE MERGE")
_AFTER_UPDATE = words("SET STATISTICS")
_AFTER_INSERT = words("SELECT VALUES EXEC EXECUTE")
_LEADS_ON = words("UNION ALL EXCEPT INTERSECT AS FOR THEN OR , GRANT DENY REVOKE BULK WITH")


def statement_end(lexemes: list[Lexeme], start: int, verb: str | None = None) -> int:
    """`verb` is given where `start` is past it, as for the condition of an IF."""
    first = start + (verb is None)
    verb = verb or lexemes[start].key or "?"
    if verb == "(":
        first, verb = start, "SELECT"
    awaited = verb in ("INSERT", "UPDATE", "WITH")  # its source, its SET or its main verb
    for index in outermost(lexemes, first):
        key = lexemes[index].key
        if key == ";" or _is_label(lexemes, index):
            return index
        if awaited and verb == "WITH" and (key in _WRITES or key == "SELECT"):
            verb, awaited = key, key in ("INSERT", "UPDATE")
        elif awaited and key in (_AFTER_UPDATE if verb == "UPDATE" else _AFTER_INSERT):
            awaited = False
        elif key == "WITH" and verb in ("CREATE", "ALTER") and key_at(lexemes, index - 1) == "AS":
            verb, awaited = key, True
        elif key in _OPENERS and not _continues(lexemes, index, verb):
            return index
    return len(lexemes)


def _is_label(lexemes: list[Lexeme], index: int) -> bool:
    return lexemes[index].kind == "word" and key_at(lexemes, index + 1) == ":"


def _continues(lexemes: list[Lexeme], index: int, verb: str) -> bool:
    before, key, after = (key_at(lexemes, index + step) for step in (-1, 0, 1))
    if before in _LEADS_ON and key not in ("END", "ELSE"):
        return True
    if key == "WITH":
        return not opens_cte(lexemes, index)
    if key == "IF":
        exists = index + 1 + (after == "NOT")
        return key_at(lexemes, exists) == "EXISTS" and key_at(lexemes, exists + 1) != "("
    if key == "SET":
        altering = verb == "ALTER" and (after == "(" or key_at(lexemes, index - 2) == "DATABASE")
        return altering or (before in ("UPDATE", "DELETE") and verb in ("MERGE", "ALTER"))
    if key in ("UPDATE", "DELETE"):
        return (before == "ON" and after in ("CASCADE", "NO", "SET")) or (
            verb == "IF" and after == "("
        )
    if key in ("ALTER", "DROP"):
        return verb == "ALTER" and after in ("COLUMN", "CONSTRAINT", "MEMBER", "PERIOD")
    return (key == "FETCH" and before in ("ROW", "ROWS")) or (key == "MERGE" and after == "JOIN")
