"""Air dates as spreadsheets write them. One that could be two days is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

from whowhere_core.archive.database import now

Order = Literal["dmy", "mdy", "ymd"]

_MONTHS = "january february march april may june july august september october november december"
_TIME_OF_DAY = re.compile(r"(,? +|(?<=\d)T)\d\d?:\d\d.*")
_NOISE = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(st|nd|rd|th)\b|[年月日]")
_EXCEL_EPOCH = date(1899, 12, 30)


def readings(text: str) -> dict[Order, date]:
    """The day that the text means to someone who writes dates in each order."""
    plain = _NOISE.sub(" ", _TIME_OF_DAY.sub("", text).lower())
    if serial := re.fullmatch(r"([1-6]\d{4})([.,]\d+)?", plain):
        return _for_everyone(_EXCEL_EPOCH + timedelta(int(serial[1])))
    fields = re.findall(r"\d+|[^\W\d_]+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", plain))
    if len(fields) != 3:
        return {}
    found: dict[Order, date] = {}
    for order in _orders(fields, dotted=bool(re.fullmatch(r"\d+\. ?\d+\. ?\d{4}\.?", plain))):
        with suppress(ValueError, OverflowError):
            year, month, day = (fields[order.index(part)] for part in "ymd")
            found[order] = date(_year(year), _month(month), int(day))
    if len(fields[0]) == 4 or not all(map(str.isdigit, fields)):
        return _for_everyone(*found.values()) if found else {}
    return found


def orders_that_fit(column: Iterable[dict[Order, date]]) -> set[Order]:
    """One day over 12 in a column settles how all of it is written."""
    return set[Order](("dmy", "mdy", "ymd")).intersection(*filter(None, column))


def _orders(fields: list[str], *, dotted: bool) -> list[Order]:
    if len(fields[0]) == 4 and fields[0].isdigit():
        return ["ymd"]
    if not fields[0].isdigit():
        return ["mdy"]
    if dotted or not fields[1].isdigit():
        return ["dmy"]
    return ["dmy", "mdy", "ymd"]


def _for_everyone(day: date) -> dict[Order, date]:
    return {"dmy": day, "mdy": day, "ymd": day}


def _year(text: str) -> int:
    if len(text) not in (2, 4):
        raise ValueError(text)
    latest = now().year + 1  # Nothing in an archive airs far in the future.
    return int(text) if len(text) == 4 else latest - (latest - int(text)) % 100


def _month(text: str) -> int:
    names = enumerate(_MONTHS.split(), 1)
    return next((n for n, name in names if len(text) > 2 and name.startswith(text)), 0) or int(text)
