import csv
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whowhere_core.spreadsheet import UnreadableTableError, read_table

COLUMNS = {"name": ["nom"], "aliases": ["alias"], "id": []}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "names.csv"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_table(path, COLUMNS, **options))

    return read


@pytest.mark.parametrize(
    "text",
    [
        'name,id\n"Roy, Hélène",007\n',
        "\ufeffName;ID\r\nRoy, Hélène;007\r\n;\r\n",
        "sep=;\nNom;Notes;Id\nRoy, Hélène\u00a0;x;007",
        "Our guests, 2024\r\rid\t NAME \r007\tRoy, Hélène\r",
        'name;id\nRoy, Hélène;"=""007"""\nname;id\n',
    ],
)
def test_every_way_to_save_a_table_reads_the_same(read, text):
    assert [(row.get("name"), row.get("id")) for row in read(text)] == [("Roy, Hélène", "007")]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Hélène Marchetti"),
        ("cp1252", "Seán O’Brien"),
        ("cp1250", "Małgorzata Wałęsa"),
        ("cp1251", "Иван Петров"),
        ("cp1253", "Νίκος Παππάς"),
        ("cp932", "佐藤はなこ"),
        ("mac_roman", "Hélène Marchetti"),
        ("utf-16", "Zoë Ball"),
    ],
)
def test_the_code_page_of_any_country_is_read(read, encoding, name):
    assert read(f"name;id\r\n{name};1\r\n".encode(encoding))[0].get("name") == name


def test_a_stated_encoding_is_obeyed(read):
    assert read("name\nÅsa".encode("cp850"), encoding="cp850")[0].get("name") == "Åsa"


def test_one_column_keeps_its_commas(read):
    assert read("name\nRoy, Hélène\n")[0].get("name") == "Roy, Hélène"


def test_numbered_headings_fill_one_column(read):
    assert read("name,Alias 1,Alias 2\nJames,Jim,Jimmy")[0].cells["aliases"] == ["Jim", "Jimmy"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no column headed 'name'"),
        ("who,id\nJim,1", "no column headed 'name'"),
        ("name,id\nJim,1\nRoy, Hélène,2", "line 3, has more cells"),
        ('name,id\n"Jim,1\nPat,2', "line 2, has a quotation mark"),
        (b"PK\x03\x04...", "is a workbook"),
    ],
)
def test_a_table_that_could_be_misread_is_refused_with_the_cause(read, content, message):
    with pytest.raises(UnreadableTableError, match=message):
        read(content)


cells = st.text('aé ,;\t|"\n', max_size=6).map("x{}x".format)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(cells, cells), max_size=4), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_comes_back(read, rows, delimiter):
    text = StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("name", "id"), *rows])

    assert [(row.get("name"), row.get("id")) for row in read(text.getvalue())] == rows
