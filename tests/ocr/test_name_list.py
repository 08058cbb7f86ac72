import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowhere_core.errors import InvalidInputError
from whowhere_core.namelist import Authority, NameList, index_of, load_name_list

HELENE = Authority("Hélène Marchetti", "P-007")


@pytest.fixture
def listed(tmp_path, monkeypatch):
    def load(text, encoding="utf-8"):
        (tmp_path / "names.csv").write_bytes(text.encode(encoding))
        return load_name_list()

    monkeypatch.setenv("WHOWHERE_NAME_LIST", str(tmp_path / "names.csv"))
    monkeypatch.setenv("WHOWHERE_CACHE_DIR", str(tmp_path / "cache"))
    return load


def name_list(*names):
    return NameList(index_of((Authority(name, str(at)), []) for at, name in enumerate(names)))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("name,aliases,id\nHélène Marchetti,,P-007\n", "utf-8-sig"),
        ("Nom;Prénom;Identifiant\r\nMarchetti;Hélène;P-007\r\n", "cp1252"),
        ("Name\tID\r\nHélène Marchetti\tP-007\r\n", "utf-16"),
        ("Cognome;Nome;ID\nMarchetti;Hélène;P-007\n", "utf-8"),
        ("First name,Last name,Name,id\nHélène,Marchetti,Hélène Marchetti,P-007\n", "utf-8"),
        ('Staff list\n\nname,id,wikidata\n"Marchetti, Hélène, 1970-",P-007,Q42\n', "utf-8"),
        ("name,id\n He\u0301le\u0300ne\u00a0 Marchetti ,P-007\n", "utf-8"),
    ],
)
def test_a_list_is_read_however_it_was_saved(listed, text, encoding):
    assert listed(text, encoding).match("HELENE MARCHETTI") == HELENE


def test_aliases_lead_to_the_name_and_wikidata_addresses_to_the_id(listed):
    names = listed(
        "item,itemLabel,itemAltLabel\n"
        'http://www.wikidata.org/entity/Q42,William Hall,"Bill Hall, Buddy Hall|Hall, Will"\n'
    )

    for alias in ("Bill Hall", "Buddy Hall", "Will Hall"):
        assert names.match(alias) == Authority("William Hall", "Q42")


@pytest.mark.parametrize(
    "read",
    [
        "HELENEMARCHETTI",
        "Helene Marchettl",
        "Héiène Marchetti",
        "Hélène Marcheti",
        "Marchetti Hélène",
    ],
)
def test_slips_of_ocr_are_forgiven(read):
    assert name_list("Hélène Marchetti").match(read).name == "Hélène Marchetti"


@pytest.mark.parametrize(
    ("known", "read"),
    [
        ("Mario Rossi", "Maria Rossi"),
        ("John Smith", "Jon Smith"),
        ("Luis Fernández", "Luis Hernández"),
        ("Kim Kowalski", "Kim Kowalska"),
        ("Erik Andersen", "Erik Anderson"),
        ("Daniela Marchetti", "Daniel Marchetti"),
        ("Robert King Jr.", "Robert King"),
        ("Anna Berg", "Berg"),
    ],
)
def test_another_persons_name_is_not_snapped(known, read):
    assert name_list(known).match(read) is None


def test_namesakes_get_no_id_and_a_shared_alias_gets_nobody(listed):
    names = listed("name,alias,id\nJohn Smith,,1\nJohn Smith,Jo Smith,2\nJoan Smith,Jo Smith,3\n")

    assert names.match("John Smith") == Authority("John Smith")
    assert names.match("Jo Smith") is None


@given(st.lists(st.text("ailrnm ", min_size=1, max_size=9), max_size=8))
def test_a_listed_name_never_becomes_another(names):
    known = name_list(*names)

    for name in names:
        assert (match := known.match(name)) is None or match.name == name


def test_a_changed_file_is_read_again_whatever_its_size(listed):
    many = "".join(f"Person {number} of a long list,{number}\n" for number in range(20_000))
    for rows in ("", many):
        assert listed(f"name,id\n{rows}Anna Berg,1\n").match("Anna Berg").id == "1"
        assert listed(f"name,id\n{rows}Anna Berg,22\n").match("Anna Berg").id == "22"
        assert load_name_list() is load_name_list()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("who,id\nAnna Berg,1\n", "no column"), ("name;id\nAnna Berg;1,23E+11\n", r"line 2.*rounded")],
)
def test_a_bad_list_is_refused_with_the_cause(listed, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        listed(text)


def test_a_missing_file_is_refused_and_no_setting_is_an_empty_list(listed, monkeypatch):
    with pytest.raises(InvalidInputError, match="WHOWHERE_NAME_LIST"):
        load_name_list()
    monkeypatch.delenv("WHOWHERE_NAME_LIST")

    assert load_name_list().match("Anna Berg") is None
