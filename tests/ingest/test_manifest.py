from datetime import date

import pytest

from whowhere_core.ingest.manifest import Manifest, ManifestError
from whowhere_core.ingest.tree import File

MARCH_4 = date(2024, 3, 4)


@pytest.fixture
def manifest(tmp_path):
    def read(text, **options):
        (tmp_path / "list.csv").write_text(text)
        return Manifest(tmp_path / "list.csv", **options)

    return read


@pytest.fixture
def days(manifest):
    def read(*dates, **options):
        text = "File;Air date\n" + "".join(f"a.mxf;{text}\n" for text in dates)
        return [entry.details.aired_on for entry in manifest(text, **options).entries]

    return read


@pytest.mark.parametrize(
    "text",
    [
        *(
            "2024-03-04",
            "2024/3/4",
            "20240304",
            "2024年3月4日",
            "2024. 03. 04.",
            "45355",
            "45355,75",
        ),
        *("2024-03-04T23:30:00-05:00", "2024-03-04 00:00:00", "04.03.2024", "4. 3. 2024 18:00"),
        *("4 March 2024", "04-Mar-24", "Mar 4, 2024", "Monday, March 4th, 2024", "2024-Mar-04"),
    ],
)
def test_a_date_that_can_mean_one_day_is_read(days, text):
    assert days(text) == [MARCH_4]


def test_one_telling_date_settles_the_order_of_the_column(days):
    assert days("04/03/2024", "25/03/2024")[0] == MARCH_4
    assert days("3/4/24", "3/25/24", "n/a", "", "7/20/69") == [
        *(MARCH_4, date(2024, 3, 25), None, None, date(1969, 7, 20))
    ]


def test_a_date_that_could_be_two_days_is_refused_until_the_order_is_given(days):
    with pytest.raises(ManifestError, match=r"line 2: .* 2024-03-04 or 2024-04-03.*--date-order"):
        days("04/03/2024")
    with pytest.raises(ManifestError, match="line 4"):
        days("25/03/2024", "03/25/2024", "04/03/2024")
    assert days("04/03/2024", date_order="dmy") == [MARCH_4]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a.mxf,1,31/02/2024", "is not a date"),
        ("a.mxf,1,1987", "is not a date"),
        ("a.mxf,1.23457E+11,", "has rounded the id"),
        (",7,", "names no file"),
        (f"a.mxf,{'7' * 501},", "external_id"),
    ],
)
def test_a_value_that_would_be_stored_wrongly_stops_the_run(manifest, row, message):
    with pytest.raises(ManifestError, match=f"list.csv, line 2: .*{message}"):
        manifest(f"path,external_id,aired_on\n{row}\n")


def test_an_entry_finds_its_file_by_the_end_of_its_path(manifest):
    names = ("/m/2023/news.mxf", "/m/2024/news.mxf", "/m/cafe\u0301.mxf")
    files = [File(name, "") for name in names]

    matches = manifest("path\n2024\\news.mxf\ncafé.mxf\ngone.mxf").match(files)
    assert [file for _, file in matches] == [files[1], files[2], None]
    with pytest.raises(ManifestError, match="Give more of its path"):
        manifest("path\nnews.mxf").match(files)
