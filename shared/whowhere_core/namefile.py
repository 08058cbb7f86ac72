"""Reading an archive's authority file: names, their aliases, and their ids."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from whowhere_core.errors import InvalidInputError
from whowhere_core.spreadsheet import Row, read_table

_COLUMNS = {
    "name": "full name,preferred name,display name,person,label,itemLabel,prefLabel,nom,"
    "nom complet,nome,nombre,naam,navn,namn,nimi,név,jméno,imię i nazwisko,имя,ФИО,氏名,姓名,"
    "last name,family name,surname,nom de famille,Nachname,Familienname,achternaam,etternavn,"
    "efternamn,efternavn,sukunimi,nazwisko",
    "given": "first name,given name,forename,prénom,Vorname,voornaam,fornavn,förnamn,etunimi,imię",
    # These stand beside "nome" or "nombre", which then mean the given name.
    "family": "cognome,apellido,apellidos,sobrenome,фамилия",
    "aliases": "alias,Aliase,aka,also known as,other names,alternative names,variants,variantes,"
    "Varianten,altLabel,itemAltLabel",
    "id": "archive id,authority id,person id,identifier,identifiant,Kennung",
    "wikidata": "wikidata id,wikidata qid,wikidata url,qid,item",
}
_WIKIDATA_ADDRESS = re.compile(r"^https?://(www\.)?wikidata\.org/(wiki|entity)/")
_ROUNDED_NUMBER = re.compile(r"\d[.,]?\d*E\+\d+")
_GENERATION = re.compile(r"(Jn?r|Sn?r|I{2,3}|IV)\.?")
_TIDY = str.maketrans("’", "'", "\x00\u200b")


class NameListError(InvalidInputError):
    code = "invalid_name_list"


class Authority(NamedTuple):
    name: str
    id: str | None = None
    """The archive's own id if the list gives one, and otherwise its Wikidata id."""


def read_name_file(path: Path) -> Iterator[tuple[Authority, list[str]]]:
    """Each person, with their aliases."""
    columns = {column: headings.split(",") for column, headings in _COLUMNS.items()}
    for row in read_table(path, columns):
        if any(map(str.isalpha, name := _name_in(row))):
            aliases = [alias for cell in row.cells["aliases"] for alias in _aliases_in(cell)]
            yield Authority(name, _id_in(row, path)), aliases


def _name_in(row: Row) -> str:
    """Beside a column of given names, "Name" and "Nom" hold the family name."""
    name = max(row.cells["name"], key=len, default="")
    if (given := row.get("given")) and not _has_words(name, given):
        name = f"{given} {name}"
    if (family := row.get("family")) and not _has_words(name, family):
        name = f"{name} {family}"
    return _as_spoken(name)


def _has_words(name: str, part: str) -> bool:
    return name != part and f" {part} " in f" {name.replace(',', ' ')} "


def _as_spoken(name: str) -> str:
    """Catalogues write "Langevin, Hélène", and captions do not."""
    if "," in name:
        family, given, *rest = (part.strip() for part in name.split(","))
        if not _GENERATION.fullmatch(given):
            name = " ".join([given, family, *filter(_GENERATION.fullmatch, rest)])
    return " ".join(unicodedata.normalize("NFC", name).translate(_TIDY).split())


def _aliases_in(cell: str) -> Iterator[str]:
    for alias in re.split(r"[;|\n]", cell):
        parts = alias.split(",")
        is_list = all(" " in part.strip() for part in parts)
        yield from filter(None, map(_as_spoken, parts if is_list else [alias]))


def _id_in(row: Row, path: Path) -> str | None:
    cell = row.get("id") or row.get("wikidata")
    if cell and _ROUNDED_NUMBER.fullmatch(cell):
        raise NameListError(
            f"{path.name}, line {row.line}: a spreadsheet has rounded the id to {cell}. "
            "Format that column as text, enter the ids again, and save."
        )
    return cell and _WIKIDATA_ADDRESS.sub("", cell)
