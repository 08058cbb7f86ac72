import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.clustering.making import (
    LEFT,
    RIGHT,
    caption,
    coloured,
    embedding,
    face,
    identify,
    named,
    names_by_track,
    span,
    turn,
)

ADA, GRACE = "Ada Lovelace", "Grace Hopper"
HIDDEN = {"quality": 0.1}


def test_a_name_follows_the_face_and_the_voice_and_nobody_else():
    result = identify(
        [face("a", 0, 4), face("b", 4, 8), face("a", 8, 12, "still")],
        [turn("s1", 0, 4), turn("s2", 4, 12), turn("s1", 12, 15)],
        [caption(ADA, 1, 3, role="Mathematician")],
    )

    assert names_by_track(result) == {"a@0": ADA, "b@4": None, "a@8": ADA}
    ada = named(result, ADA)
    assert ada.role == "Mathematician"
    assert [seen.linked_by for seen in ada.appearances] == ["caption", "face"]
    assert [seen.speaking > 0.5 for seen in ada.appearances] == [True, False]
    assert [(heard.start_ms, heard.end_ms) for heard in ada.speech] == [(0, 4000), (12_000, 15_000)]
    assert [[speaker.person for speaker in shot.speakers] for shot in result.shots] == [
        ["p1"],
        ["p2"],
        [],
    ]


@pytest.mark.parametrize(
    ("constraints", "name"),
    [
        ("full", ADA),
        ("cross_modal", ADA),
        ("lips_only", ADA),
        ("opn_only", None),
        ("baseline", None),
    ],
)
def test_scheme_1_a_voice_names_a_hidden_face(constraints, name):
    result = identify(
        [face("a", 0, 4), face("x", 4, 8, **HIDDEN)],
        [turn("s1", 0, 8)],
        [caption(ADA, 1, 3)],
        settings={"constraints": constraints},
    )

    assert names_by_track(result)["x@4"] == name
    assert named(result, ADA).appearances[-1].linked_by == ("voice" if name else "caption")


def look_alike(*args, **fields):
    a, b = embedding("a"), embedding("b")
    return face("b", *args, **fields) | {"embedding": 0.46 * a + 0.89 * (b - (a @ b) * a)}


@pytest.mark.parametrize(("constraints", "name"), [("baseline", ADA), ("full", None)])
@pytest.mark.parametrize(
    ("lips", "speaker"), [("talking", "s2"), ("mouthing", "s1")], ids=["scheme 2", "scheme 3"]
)
def test_a_voice_keeps_look_alikes_apart(lips, speaker, constraints, name):
    result = identify(
        [face("a", 0, 6), look_alike(6, 26, lips)],
        [turn("s1", 0, 6), turn(speaker, 6, 26)],
        [caption(ADA, 1, 3)],
        settings={"constraints": constraints},
    )

    assert names_by_track(result)["b@6"] == name


@pytest.mark.parametrize(("settings", "name"), [({}, None), ({"fixed_lambda": 100}, ADA)])
def test_a_merged_voice_joins_plainly_different_faces_only_under_the_papers_fixed_penalty(
    settings, name
):
    result = identify(
        [face("a", 0, 4), face("b", 4, 8)],
        [turn("s1", 0, 8)],
        [caption(ADA, 1, 3)],
        settings=settings,
    )

    assert names_by_track(result)["b@4"] == name


def test_look_alikes_seen_together_are_two_people():
    result = identify([face("a", 0, 4, box=LEFT), look_alike(0, 4, box=RIGHT)])

    assert len(result.people) == 2


def test_a_presenter_and_her_picture_on_the_studio_screen_are_one():
    result = identify([face("a", 0, 4, box=LEFT), face("a", 0, 4, box=RIGHT, id="screen")])

    assert len(result.people) == 1


@pytest.mark.parametrize("other_lips", ["still", "mouthing"])
def test_a_centred_caption_goes_to_the_one_who_talks(other_lips):
    result = identify(
        [face("a", 0, 5, other_lips, LEFT), face("b", 0, 5, "talking", RIGHT)],
        [turn("s1", 0, 5)],
        [caption(ADA, 1, 4, box=(0.3, 0.8, 0.7, 0.85))],
    )

    assert names_by_track(result) == {"a@0": None, "b@0": ADA}


def test_a_caption_between_two_silent_faces_names_neither():
    faces = [face("a", 0, 5, "still", LEFT), face("b", 0, 5, "still", RIGHT)]

    result = identify(faces, None, [caption(ADA, 1, 4, box=(0.3, 0.8, 0.7, 0.85))])

    assert set(names_by_track(result).values()) == {None}


def test_two_captions_name_the_faces_above_them():
    result = identify(
        [face("a", 0, 5, "still", LEFT), face("b", 0, 5, "still", RIGHT)],
        None,
        [
            caption(ADA, 1, 4, box=(0.1, 0.8, 0.35, 0.85)),
            caption(GRACE, 1, 4, box=(0.6, 0.8, 0.9, 0.85)),
        ],
    )

    assert names_by_track(result) == {"a@0": ADA, "b@0": GRACE}


def test_text_that_stays_across_different_people_names_none_of_them():
    result = identify(
        [face(letter, 3 * n, 3 * n + 3) for n, letter in enumerate("abc")],
        [],
        [caption("North Haven", 0, 9, confidence=0.8)],
    )

    assert set(names_by_track(result).values()) == {None}


def test_an_interpreters_voice_is_not_given_the_guests_name():
    result = identify(
        [face("a", 0, 12, "mouthing")], [turn("interpreter", 0, 12)], [caption(ADA, 1, 5)]
    )

    assert names_by_track(result) == {"a@0": ADA}
    assert named(result, ADA).speech == []


def test_a_video_call_whose_sound_lags_keeps_its_voice():
    result = identify([face("a", 0, 12, "late")], [turn("s1", 0, 12)], [caption(ADA, 1, 5)])

    assert named(result, ADA).voices == ["s1"]


def test_a_narrator_is_not_named_after_a_captioned_photograph():
    photographs = [face(letter, 5 * n, 5 * n + 5, "still") for n, letter in enumerate("abcd")]

    result = identify(photographs, [turn("narrator", 0, 30)], [caption(ADA, 6, 9)])

    assert [seen.track for seen in named(result, ADA).appearances] == ["b@5"]
    assert named(result, ADA).speech == []


@pytest.mark.parametrize(("step", "name"), [(20, ADA), (5, None)], ids=["phone", "slide show"])
def test_without_face_models_a_voice_joins_a_guests_photographs_but_not_a_slide_show(step, name):
    starts = [0, step, 2 * step]
    photographs = [face("a", at, at + 5, "still", **coloured(n)) for n, at in enumerate(starts)]
    turns = [turn("s1", at + 0.3, at + 4.7) for at in starts]

    result = identify(photographs, turns, [caption(ADA, 1, 4)])

    assert [names_by_track(result)[f"a@{at}"] for at in starts] == [ADA, name, name]


@pytest.mark.parametrize(("lips", "name"), [("still", None), ("talking", ADA)])
def test_a_listener_does_not_take_the_caption_of_a_speaker_whose_face_was_missed(lips, name):
    result = identify(
        [face("b", 0, 5, "talking"), face("b", 10, 15, lips, RIGHT)],
        [turn("s2", 0, 5), turn("s1" if lips == "still" else "s2", 10, 15)],
        [caption(ADA, 11, 14, box=(0.05, 0.8, 0.3, 0.85))],
    )

    assert names_by_track(result) == {"b@0": name, "b@10": name}


def test_a_caption_under_a_face_is_its_own_even_if_its_lips_cannot_be_read():
    result = identify(
        [face("a", 0, 5, "still", LEFT), face("b", 10, 15, "talking")],
        [turn("s1", 0, 5), turn("s1", 10, 15)],
        [caption(ADA, 1, 4, box=(0.03, 0.8, 0.23, 0.85))],
    )

    assert names_by_track(result) == {"a@0": ADA, "b@10": None}


def test_voice_of_names_the_voice_and_not_the_listener():
    result = identify(
        [face("a", 0, 8, "still")], [turn("s1", 0, 8)], [caption(ADA, 1, 4, voice_only=True)]
    )

    assert names_by_track(result) == {"a@0": None}
    assert named(result, ADA).speech


def test_a_face_joins_the_two_labels_of_a_split_voice():
    result = identify(
        [face("a", 0, 4), face("a", 4, 8)],
        [turn("s1", 0, 4), turn("s2", 4, 8), turn("s2", 9, 12)],
        [caption(ADA, 1, 3)],
    )

    assert named(result, ADA).voices == ["s1", "s2"]


def test_lips_take_back_a_turn_that_was_given_another_speakers_label():
    faces = [face("a", 0, 6), face("a", 6, 12), face("b", 12, 18), face("b", 18, 24)]
    turns = [turn("s1", 0, 6), turn("s1", 6, 12), turn("s2", 12, 18), turn("s1", 18, 24)]

    result = identify(faces, turns, [caption(ADA, 1, 3), caption(GRACE, 13, 16)])

    assert [(s.start_ms, s.end_ms) for s in named(result, GRACE).speech] == [(12_000, 24_000)]


def test_readings_of_one_name_become_its_fullest_spelling():
    readings = ["HELENE BOUCHER", "Hélène Boucher", "HélèneBoucher", "Hélène Bouchcr"]
    captions = [caption(name, 4 * n, 4 * n + 2) for n, name in enumerate(readings)]

    result = identify([face("a", 4 * n, 4 * n + 4) for n in range(4)], None, captions)

    assert [(person.name, len(person.evidence)) for person in result.people] == [
        ("Hélène Boucher", 4)
    ]


def test_near_namesakes_with_their_own_faces_stay_apart():
    result = identify(
        [face("a", 0, 4), face("b", 4, 8)],
        None,
        [caption("Marie Curie", 1, 3), caption("Marie Currie", 5, 7)],
    )

    assert names_by_track(result) == {"a@0": "Marie Curie", "b@4": "Marie Currie"}


def test_a_name_is_snapped_to_the_name_list(tmp_path, monkeypatch):
    (tmp_path / "names.csv").write_text("name,aliases,id\nAda Lovelace,Ada King,Q7259\n")
    monkeypatch.setenv("WHOWHERE_NAME_LIST", str(tmp_path / "names.csv"))

    result = identify([face("a", 0, 4)], None, [caption("ADA KING", 1, 3)])

    assert named(result, ADA).authority_id == "Q7259"


@pytest.mark.parametrize(("is_there", "count"), [(True, 2), (False, 1)])
def test_a_person_is_carried_into_a_repeat_of_their_shot_unless_the_chair_is_empty(is_there, count):
    look = np.random.default_rng(1).normal(size=(9, 16))
    again = look.copy()
    again[2:5, 7:9] *= is_there
    pictures = [look, np.random.default_rng(2).normal(size=(9, 16)), again]
    shots = [
        span(4 * n, 4 * n + 4) | {"look": (p / np.linalg.norm(p)).ravel()}
        for n, p in enumerate(pictures)
    ]

    result = identify([face("a", 0, 4)], None, [caption(ADA, 1, 3)], shots=shots)

    assert [seen.start_ms for seen in named(result, ADA).appearances] == [0, 8000][:count]


def test_another_tools_labels_and_talking_links_are_used():
    tracks = [
        span(0, 4) | {"id": "1", "cluster": "A"},
        span(0, 4) | {"id": "2", "cluster": "B"},
        span(4, 8) | {"id": "3", "cluster": "B"},
    ]
    talking = [{"face_track": "2", "speech_turn": "s1@0", "probability": 0.9}]

    result = identify(tracks, [turn("s1", 0, 4)], [caption(ADA, 1, 3)], talking=talking)

    assert names_by_track(result) == {"1": None, "2": ADA, "3": ADA}
    assert named(result, ADA).appearances[0].box is None


def test_without_faces_shots_rank_who_is_heard():
    turns = [turn("host", 0, 10), turn("guest", 10, 30)]
    shots = [span(0, 10), span(10, 20), span(20, 30)]

    result = identify(
        None, turns, [caption(ADA, 11, 15)], shots=shots, mentions=[span(8, 9) | {"name": GRACE}]
    )

    ada = named(result, ADA)
    assert [person.name for person in result.people] == [None, ADA]
    assert [shot.speakers[0].person == ada.id for shot in result.shots] == [False, True, True]
    assert result.shots[1].speakers[0].confidence > result.shots[2].speakers[0].confidence


def timed(make):
    return st.lists(
        st.tuples(st.sampled_from("abcd"), st.integers(0, 40), st.integers(1, 9)),
        max_size=10,
        unique_by=lambda item: item[:2],
    ).map(lambda items: [make(letter, at, at + length) for letter, at, length in items])


@given(
    timed(face),
    st.none() | timed(turn),
    timed(lambda letter, *times: caption(f"{letter * 4} {letter * 5}", *times)),
)
def test_every_track_and_turn_has_one_person_and_every_name_its_caption(faces, turns, captions):
    result = identify(faces, turns, captions, shots=[span(0, 60)])

    tracks = [seen.track for person in result.people for seen in person.appearances]
    assert sorted(tracks) == sorted(track["id"] for track in faces)
    for heard in turns or ():
        assert any(
            s.start_ms <= heard["start_ms"] and heard["end_ms"] <= s.end_ms
            for p in result.people
            for s in p.speech
        )
    names = [person.name for person in result.people if person.name]
    assert len(names) == len(set(names))
    for person in filter(lambda person: person.name, result.people):
        assert person.evidence
        assert all(seen.confidence >= 0.5 for seen in person.appearances)


def test_thousands_of_tracks_come_out_as_their_people():
    noise = np.random.default_rng(0).normal(0, 0.05, (2000, 128))
    faces = [
        span(2 * n, 2 * n + 2) | {"id": n, "embedding": embedding(chr(65 + n % 40)) + noise[n]}
        for n in range(2000)
    ]

    result = identify(faces)

    assert sorted(len(person.appearances) for person in result.people) == [50] * 40
    assert not result.warnings
