"""Telling CDAP's JSON from other formats."""


def is_cdap(value: object) -> bool:
    return False
