import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ocr.screens import labelled_straps, line, strap
from whowhere_core.namelist import Authority, NameList, index_of
from whowhere_ocr.captions import find_captions

NO_LIST = NameList()


def named(lines, names=NO_LIST):
    return [caption for caption in find_captions(lines, names) if caption.confidence >= 0.5]


def names_in(lines, names=NO_LIST):
    return [caption.name for caption in named(lines, names)]


def test_names_of_many_cultures_are_told_from_places_headlines_and_credits():
    straps = labelled_straps()
    said = [(name, wanted) for text, wanted in straps for name in names_in(strap(text))]
    right = sum(name == wanted for name, wanted in said)

    assert right / len(said) >= 0.96
    assert right / sum(bool(wanted) for _, wanted in straps) >= 0.95


@pytest.mark.parametrize(
    ("text", "name", "role"),
    [
        ("OWEN MCALLISTER | Harbour Master", "Owen McAllister", "Harbour Master"),
        ("SIOBHAN O'ROURKE I CHIEF ECONOMIST", "Siobhan O'Rourke", "CHIEF ECONOMIST"),
        ("PIET VAN DER LINDE // Voorzitter", "Piet van der Linde", "Voorzitter"),
        ("JD HARPER // Author", "JD Harper", "Author"),
        ("SEN. TAMMY BROOKS (D-WI)", "Tammy Brooks", None),
        ("Rep. Carl Young, R-Ohio", "Carl Young", None),
        ("Rachel Green MP // Health Secretary", "Rachel Green", "Health Secretary"),
        ("Me Karim BENSAÏD Avocat de la famille", "Karim Bensaïd", "Avocat de la famille"),
        ("Bürgermeisterin ^^ Heike Vogel", "Heike Vogel", "Bürgermeisterin"),
        ("Reporter: Kevin Tran", "Kevin Tran", "Reporter"),
        ("MICHAELSTEVENS // DETECTIVE", "Michael Stevens", "DETECTIVE"),
        ("AnnaKowalczyk // lekarka", "Anna Kowalczyk", "lekarka"),
        ("Mette Kjærgaard (S) // borgmester", "Mette Kjærgaard", "borgmester"),
        ("Claire Dunne // Morgan Stanley", "Claire Dunne", "Morgan Stanley"),
        ("ROBERT KINGSLEY, JR. // Pastor", "Robert Kingsley Jr.", "Pastor"),
    ],
)
def test_the_name_stands_alone_and_the_role_apart(text, name, role):
    assert [(caption.name, caption.role) for caption in named(strap(text))] == [(name, role)]


@pytest.mark.parametrize(
    "text",
    [
        "Santa Barbara // California",
        "GUNTERSVILLE",
        "BRENTWOOD",
        "MARYBOROUGH // Earlier today",
        "Glen Ridge // Tuesday",
        "PETER HOLLAND RESIGNS",
        "COURT JAILS FORMER MAYOR TONY BLACK",
        "JAMES MILLER: WE WILL NOT BACK DOWN",
        "Executive Producer ^^ Linda Marsh",
        "Kamera: Stefan Richter",
        "Tonight with Nina Patel",
        "Senior Political Correspondent",
    ],
)
def test_other_text_names_nobody(text):
    assert names_in(strap(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Voice of Peter Lang",
        "Voix de Peter Lang",
        "Am Telefon: Peter Lang",
        "Peter Lang (al teléfono)",
        "ON THE PHONE ^^ Peter Lang // Pilot",
        "Peter Lang // Par téléphone",
    ],
)
def test_a_voice_is_marked_as_one(text):
    assert [(seen.name, seen.voice_only) for seen in named(strap(text))] == [("Peter Lang", True)]


def test_a_role_that_mentions_telephones_leaves_the_face_named():
    [caption] = named(strap("Peter Lang // Expert on phone fraud and identity theft"))

    assert not caption.voice_only


def test_a_name_set_on_two_lines_is_joined():
    lines = [line("MARGARET", 0.7), line("THORNTON", 0.76), line("Head Teacher", 0.82, 0.04)]

    assert [(seen.name, seen.role) for seen in named(lines)] == [
        ("Margaret Thornton", "Head Teacher")
    ]


def test_the_end_of_a_wrapped_headline_is_no_caption():
    assert names_in([line("POLICE ARE STILL LOOKING FOR", 0.72), line("COLIN WEBB")]) == []


def test_a_cast_list_names_nobody():
    cast = ["Laura Bennett", "Kevin Tran", "Monica Reyes", "Heike Vogel", "Carl Young"]

    assert names_in([line(name, 0.3 + 0.12 * row) for row, name in enumerate(cast)]) == []


def test_a_programmes_style_settles_doubtful_text():
    regulars = ["Laura Bennett // Nurse", "Kevin Tran // Mayor", "Monica Reyes // Author"]
    before = [seen for at, text in enumerate(regulars) for seen in strap(text, at * 5000)]

    for text, alone, in_style in [
        ("Mark Street // Landlord", [], ["Mark Street"]),
        ("Jackson Hole", ["Jackson Hole"], []),
    ]:
        assert names_in(strap(text)) == alone
        assert names_in(before + strap(text, 20_000))[3:] == in_style


def test_the_name_list_vouches_for_an_unlikely_name_but_not_for_a_headline():
    names = NameList(index_of([(Authority("Little Storm"), [])]))

    assert names_in(strap("LITTLE STORM")) == []
    assert names_in(strap("LITTLE STORM"), names) == ["Little Storm"]
    assert names_in(strap("LITTLE STORM WINS AWARD"), names) == []


PIECES = [
    "Anna",
    "BERG",
    "Dr.",
    "van",
    "Jr",
    "MP",
    "|",
    ",",
    ":",
    "(",
    ")",
    "-",
    "I",
    "王",
    "İ",
    "'",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), min_size=1, max_size=8), st.booleans()
)
def test_any_text_gives_a_tidy_name_or_none(pieces, spaced):
    for caption in find_captions(strap((" " * spaced).join(pieces)), NO_LIST):
        assert caption.name == " ".join(caption.name.split()) != ""
