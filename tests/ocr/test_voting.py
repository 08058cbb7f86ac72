import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowhere_ocr.proofing import proofread
from whowhere_ocr.voting import Reading, vote


def reading(text, certainty=0.9, doubtful=""):
    return Reading.of((letter, 0.6 if letter in doubtful else certainty) for letter in text)


@pytest.mark.parametrize(
    ("texts", "winner"),
    [
        (["Ingrid Berq", "lngrid Berg", "Ingrid 8erg"], "Ingrid Berg"),
        (["IngridBerg", "Ingrid Berg"], "Ingrid Berg"),
        (["Helène", "Hélene"], "Hélène"),
        (["Ingrid Berg", "Ingrid Berg1", "Ingrid Berg"], "Ingrid Berg"),
    ],
)
def test_errors_that_differ_cancel(texts, winner):
    assert vote([reading(text) for text in texts]).text == winner


def test_an_engine_that_lacks_the_script_has_no_vote():
    assert (
        vote([reading("CepreN Ky3HeuoB", 0.7), reading("Сергей Кузнецов")]).text
        == "Сергей Кузнецов"
    )


@given(st.text("abé ", max_size=12), st.text("abé ", max_size=12))
def test_agreement_is_kept_and_every_character_has_a_certainty(text, other):
    merged = vote([reading(text), reading(other)])

    assert vote([reading(text)] * 3).text == " ".join(text.split())
    assert len(merged.text) == len(merged.certainties)


@pytest.mark.parametrize(
    ("read", "doubtful", "meant"),
    [
        ("Maria Stänescu", "ä", "Maria Stănescu"),
        ("MARIA STÁNESCU", "Á", "MARIA STĂNESCU"),
        ("Maria Stanescu", "", "Maria Stanescu"),
        ("Ingrid Sørlie", "ø", "Ingrid Sørlie"),
        ("Ana lonescu", "", "Ana Ionescu"),
        ("Owen McAIlister", "", "Owen McAllister"),
        ("MIKE J0HNSON", "", "MIKE JOHNSON"),
        ("BBC1 at 10", "", "BBC1 at 10"),
    ],
)
def test_slips_are_corrected_and_sure_letters_are_not(read, doubtful, meant):
    assert proofread(reading(read, 0.99, doubtful)) == meant
