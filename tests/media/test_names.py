import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whowhere_core.names import fold


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("HÉLÈNE  MARCHETTI ", "Helene Marchetti"),
        ("Jean-Luc O’Neill", "JEAN LUC ONEILL"),
        ("O´Neill", "Oʼneill"),
        ("Søren Kjærgaard", "SOREN KJAERGAARD"),
        ("Łukasz Weiß", "LUKASZ WEISS"),
        ("Işık İnönü", "ISIK INONU"),
        ("Þór Œuvray", "Thor Oeuvray"),
        ("Nguyễn Đức", "Nguyen Duc"),
        ("Schön\u00adberg\u200e", "Schonberg"),
        ("ΑΛΕΞΗΣ", "Αλέξης"),
        ("ПЁТР", "Петр"),
        ("مُحَمَّد", "محمد"),
        ("ﾔﾏﾀﾞ", "ヤマダ"),
    ],
)
def test_spellings_of_one_name_fold_alike(one, other):
    assert fold(one) == fold(other) != ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ann Eliot", "Anne Liot"),
        ("张伟", "章伟"),
        ("ヤマダ", "ヤマタ"),
        ("राम", "रमा"),
        ("Иван", "Ivan"),
    ],
)
def test_different_names_stay_different(one, other):
    assert fold(one) != fold(other)


@given(st.text())
def test_folding_is_final_and_blind_to_the_form_of_accents(name):
    folded = fold(name)

    assert fold(folded) == folded == " ".join(folded.split())
    assert fold(unicodedata.normalize("NFD", name)) == folded


def test_every_latin_greek_and_cyrillic_letter_folds_as_its_capital_does():
    letters = map(chr, [*range(0x41, 0x530), *range(0x1E00, 0x2000)])

    assert [letter for letter in letters if fold(letter) != fold(letter.upper())] == []
