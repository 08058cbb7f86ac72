"""Reading an authority file: a CSV of names, as a spreadsheet saves it in any country."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from whowhere_core.errors import InvalidInputError, LimitError
from whowhere_core.names import fold

MAX_BYTES = 200 * 2**20
_HEADER_WITHIN_ROWS = 20

# Matched against a heading that has been folded and has lost its spaces.
_HEADINGS = {
    "name": r"(full|preferred|display|person)?name|person|(item|pref)?label|nom(complet)?|nome"
    r"|nombre|naam|navn|namn|nimi|nev|jmeno|imieinazwisko|имя|фио|氏名|姓名",
    "given": r"(first|given|fore)names?|prenom|vorname|voornaam|forna[mv]n|etunimi|imie",
    "family": r"(last|family|sur)name|nomdefamille|(nach|familien)name|cognome|apellidos?"
    r"|sobrenome|achternaam|e[ft]terna[mv]n|sukunimi|nazwisko|prijmeni|фамилия",
    "aliases": r"(alias(es|e)?|aka|alsoknownas|(other|alternat(iv)?e)names?|variante?[sn]?"
    r"|(item)?altlabels?)\d*",
    "id": r"(archive|authority|person|own)?id|identifier|identifiant|kennung",
    "wikidata": r"wikidata(q?id|item|ur[il])?|qid|item",
}
_WIKIDATA_ID = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:wiki|entity)/)?(Q\d+)")
_ROUNDED_NUMBER = re.compile(r"\d[.,]?\d*E\+\d+")
_INVISIBLE = re.compile("[\x00-\x08\u200b\ufeff]")
_SUFFIX = re.compile(r"(Jn?r|Sn?r|I{2,3}|IV)\.?")


class NameListError(InvalidInputError):
    code = "invalid_name_list"


@dataclass(frozen=True, slots=True)
class Authority:
    name: str
    id: str | None = None
    """The archive's own id if the list gives one, and otherwise its Wikidata id."""


def read_name_file(path: Path) -> Iterator[tuple[Authority, list[str]]]:
    """Each person, with their aliases."""
    text = _read_text(path)
    try:
        delimiter, header_row, columns = _layout(text, path)
        rows = islice(enumerate(_rows(text, delimiter), 1), header_row, None)
        for number, row in rows:
            cells = {
                kind: [cell for at in places if at < len(row) and (cell := _tidy(row[at]))]
                for kind, places in columns.items()
            }
            if any(map(str.isalpha, name := _name_in(cells))):
                identifier = _id_in(cells, f"{path.name}, row {number}")
                aliases = [
                    alias for cell in cells.get("aliases", ()) for alias in _split_aliases(cell)
                ]
                yield Authority(name, identifier), aliases
    except csv.Error as error:
        raise NameListError(
            f"The name list {path.name} is not valid CSV ({error}). Look for a stray quote."
        ) from error


def _read_text(path: Path) -> str:
    import chardet  # Most runs have no list, and need not wait for it.

    if path.stat().st_size > MAX_BYTES:
        raise LimitError(f"The name list {path.name} is over {MAX_BYTES // 2**20} MB.")
    content = path.read_bytes()
    try:
        guess = chardet.detect(content, max_bytes=MAX_BYTES, prefer_superset=True)
        return content.decode(guess["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise NameListError(
            f"The name list {path.name} is not text. Save it as CSV UTF-8."
        ) from error


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline=None)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _layout(text: str, path: Path) -> tuple[str, int, dict[str, list[int]]]:
    """The delimiter, the header's row number, and the columns of each kind."""
    layouts = []
    for number, line in enumerate(text[:100_000].splitlines()[:_HEADER_WITHIN_ROWS], 1):
        for delimiter in "\t;,|":
            columns = _columns(next(csv.reader([line], delimiter=delimiter), []))
            if "name" in columns or {"given", "family"} <= columns.keys():
                layouts.append((delimiter, number, columns))
    if not layouts:
        raise NameListError(
            f"The name list {path.name} has no column headed name. Save it as CSV with a first "
            "row such as: name,aliases,id"
        )
    return max(layouts, key=lambda layout: len(layout[2]))


def _columns(headings: list[str]) -> dict[str, list[int]]:
    columns: dict[str, list[int]] = {}
    for place, heading in enumerate(headings):
        for kind, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, fold(heading).replace(" ", "")):
                columns.setdefault(kind, []).append(place)
    return columns


def _tidy(cell: str) -> str:
    return (cell if cell.isprintable() else _INVISIBLE.sub("", cell)).replace("’", "'").strip()


def _name_in(cells: dict[str, list[str]]) -> str:
    name, given, family = [(cells.get(kind) or [""])[0] for kind in ("name", "given", "family")]
    # Beside "Prénom", "Nom" is the family name; beside "Cognome", "Nome" is the given name.
    if given and not name.startswith(given):
        name = f"{given} {family or name}"
    elif family and not name.endswith(family):
        name = f"{name} {family}"
    return _in_spoken_order(name)


def _in_spoken_order(name: str) -> str:
    """Catalogues write "Marchetti, Hélène", and captions do not."""
    if "," in name:
        family, given, *rest = (part.strip() for part in name.split(","))
        if not _SUFFIX.fullmatch(given):
            name = " ".join([given, family, *filter(_SUFFIX.fullmatch, rest)])
    return " ".join(name.split())


def _split_aliases(cell: str) -> list[str]:
    aliases = []
    for alias in re.split(r"[;|\n]", cell):
        parts = alias.split(",")
        is_list = all(" " in part.strip() for part in parts)
        aliases += parts if is_list else [alias]
    return [name for alias in aliases if (name := _in_spoken_order(alias))]


def _id_in(cells: dict[str, list[str]], where: str) -> str | None:
    for cell in cells.get("id", []) + cells.get("wikidata", []):
        if _ROUNDED_NUMBER.fullmatch(cell):
            raise NameListError(
                f"{where}: a spreadsheet has rounded the id to {cell}. Format that column as "
                "text, enter the ids again, and save."
            )
        return wikidata[1] if (wikidata := _WIKIDATA_ID.fullmatch(cell)) else cell
    return None
