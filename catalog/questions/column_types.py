"""Whether a new type is the old one, or plainly holds less, going by their names alone."""

import re
from typing import NamedTuple

_TYPE = re.compile(r"([a-z_][a-z_0-9 ]*?)\s*(?:\(\s*(\d{1,9})\s*(?:,\s*(\d{1,9})\s*)?\))?")
_ANY = 10**9


class _Room(NamedTuple):
    """How much a type holds: digits before and after the point, characters, or time of day."""

    family: str
    size: int
    fraction: int = 0


_ROOMS = {
    name: room
    for names, room in {
        "tinyint,byte": _Room("number", 3),
        "smallint,short,int2,int16": _Room("number", 5),
        "int,integer,int4,int32": _Room("number", 10),
        "bigint,long,int64": _Room("number", 19),
        "real,float4,float32": _Room("float", 4),
        "float,double,double precision,float8,float64": _Room("float", 8),
        "text,string,varchar,nvarchar,character varying": _Room("text", _ANY),
        "date": _Room("time", 0),
        "timestamp,datetime,datetime2,timestamptz,timestamp_ntz": _Room("time", 1),
    }.items()
    for name in names.split(",")
}
# Only those that hold wherever both are known: int8 and float differ in size between platforms.
_SYNONYMS = {
    "".join(other.split()): usual
    for usual, others in {
        "smallint": "int2,short",
        "int": "integer,int4",
        "bigint": "long",
        "decimal": "numeric,dec",
        "real": "float4",
        "double": "double precision,float8",
        "boolean": "bool",
        "char": "character",
        "varchar": "character varying",
        "time": "time without time zone",
        "timetz": "time with time zone",
        "timestamp": "timestamp without time zone",
        "timestamptz": "timestamp with time zone",
    }.items()
    for other in others.split(",")
}
_DECIMALS = ("decimal", "numeric", "number")
_TEXTS = ("char", "character", "varchar", "varchar2", "nvarchar", "character varying", "string")


def usual_spelling(name: str | None) -> str:
    """Equal for two names of one type."""
    text = "".join((name or "").casefold().split())
    return re.sub(r"^\w+(?=$|[(\[])", lambda base: _SYNONYMS.get(base[0], base[0]), text)


def same_type(old: str | None, new: str | None) -> bool:
    return usual_spelling(old) == usual_spelling(new)


def narrows(old: str | None, new: str | None) -> bool:
    before, after = _room(old), _room(new)
    if before is None or after is None:
        return False
    if before.family != after.family:
        return (before.family, after.family) == ("float", "number")
    return after.size < before.size or after.fraction < before.fraction


def _room(name: str | None) -> _Room | None:
    found = _TYPE.fullmatch((name or "").strip().casefold())
    if found is None:
        return None
    base, size, scale = found[1], found[2], int(found[3] or 0)
    if size and base in _DECIMALS:
        return _Room("number", int(size) - scale, scale)
    return _Room("text", int(size)) if size and base in _TEXTS else _ROOMS.get(base)
