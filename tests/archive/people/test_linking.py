from contextlib import closing
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.archive.conftest import on_both_databases
from tests.archive.people.footage import Face
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.tables import Video
from whowhere_core.people import indexing
from whowhere_core.people.likeness import NAMING, calibration
from whowhere_core.search.query import Query
from whowhere_core.search.shots import search

ANN = Face("ann", "Ann Okafor", "Chief Economist")


@on_both_databases
def test_a_caption_names_the_same_face_in_earlier_and_later_videos(user):
    before = user.add(Face("ann"), Face("bob"))
    unnamed_id = user.ids(before)[0]
    captioned = user.add(ANN)
    after = user.add(Face("bob"), Face("ann"))

    assert user.names(before) == ["Ann Okafor", None]
    assert user.names(after) == [None, "Ann Okafor"]
    assert user.people(before)[0]["appearances"][0]["linked_by"] == "archive"
    assert user.people(captioned)[0]["appearances"][0]["linked_by"] == "caption"
    assert user.ids(before)[1] == user.ids(after)[0]
    assert user.get(f"/people/{unnamed_id}")["name"] == "Ann Okafor"


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_order_of_indexing_does_not_change_who_is_named(user, order):
    videos = [[ANN, Face("bob")], [Face("bob", "Bob Lund"), Face("cy")], [Face("ann"), Face("bob")]]
    ids = {number: user.add(*videos[number]) for number in order}

    assert [user.names(ids[number]) for number in range(3)] == [
        ["Ann Okafor", "Bob Lund"],
        ["Bob Lund", None],
        ["Ann Okafor", "Bob Lund"],
    ]


def test_a_blurred_face_is_suggested_and_never_named(user):
    user.add(ANN)
    hidden = user.add(Face("ann", quality=0.2))

    assert user.names(hidden) == [None]
    assert hidden not in {video for video, _ in user.shots(person="Ann Okafor")}
    (question,) = user.queue("suggestions")
    assert (question["basis"], question["person"]["name"]) == ("unclear_face", "Ann Okafor")


def test_a_name_from_another_video_does_not_reach_a_blurred_face_through_a_clear_one(user):
    video = user.add(Face("ann", speaks=True), Face("ann", quality=0.2, speaks=True))
    assert len(user.people(video)) == 1
    user.add(ANN)

    assert user.names(video) == ["Ann Okafor", None]
    assert [person["speech"] for person in user.people(video) if not person["name"]] == [
        [{"start_ms": 5000, "end_ms": 10000}]
    ]


def test_a_captioned_blurred_face_names_nobody_elsewhere(user):
    user.add(Face("ann", "Maria Secret", quality=0.2))

    assert user.names(user.add(Face("ann"))) == [None]
    assert user.queue("suggestions") == []


def test_a_voice_alone_is_only_a_suggestion(user):
    user.add(Face("ann", "Ann Okafor", speaks=True))
    radio = user.add(Face("ann", speaks=True, seen=False))

    assert [person["name"] for person in user.people(radio)] == [None]
    (question,) = user.queue("suggestions")
    assert question["basis"] == "voice"
    user.post("/people/Ann Okafor/confirm", appearances=[question["moment"]])
    assert [person["name"] for person in user.people(radio)] == ["Ann Okafor"]


def test_namesakes_stay_two_people(user, client):
    first, second = user.add(Face("a", "John Smith")), user.add(Face("b", "JOHN SMITH"))
    again = user.add(Face("b", "John Smith"), Face("a"))

    assert user.ids(again) == [*user.ids(second), *user.ids(first)]
    answer = client.get("/search?person=john smith")
    assert answer.status_code == 409
    assert {person["id"] for person in answer.json()["candidates"]} == set(user.ids(again))
    assert user.shots(person=user.ids(first)[0]) == {(first, 0), (again, 1)}


def test_namesakes_keep_their_ids_through_a_change_of_model(user, studio):
    faces = [Face("a", "John Smith"), Face("b", "John Smith")]
    videos = [user.add(face) for face in faces]
    before = [user.ids(video) for video in videos]
    studio.tag = "next/1"
    for face, video in zip(faces[::-1], videos[::-1], strict=True):
        user.add(face, video_id=video)

    assert [user.ids(video) for video in videos] == before


def test_a_misread_caption_on_a_known_face_is_that_person(user):
    videos = [user.add(ANN), user.add(ANN), user.add(Face("ann", "Ann Okafar"))]

    assert user.names(videos[2]) == ["Ann Okafor"]
    assert user.listed() == ["Ann Okafor"]


def test_a_face_with_two_names_is_given_neither(user):
    user.add(ANN)
    user.add(Face("ann", "Beth Carver"))

    assert user.names(user.add(Face("ann"))) == [None]
    (pair,) = user.queue("duplicates")
    assert {pair["person"]["name"], pair["other"]["name"]} == {"Ann Okafor", "Beth Carver"}


def test_a_name_does_not_travel_along_a_chain_of_resemblances(user):
    user.add(Face("ann", "Ann Okafor", likeness=1))
    sister = user.add(Face("ann", likeness=0.75, look="away"))
    stranger = user.add(Face("ann", likeness=0.2, look="away"))

    assert user.names(sister) == ["Ann Okafor"]
    assert user.names(stranger) == [None]


def test_two_people_in_one_picture_are_not_both_named_by_one_face(user):
    user.add(Face("ann", "Ann Okafor", likeness=1))

    assert user.names(user.add([Face("ann", likeness=0.6), Face("ann", likeness=0.66)])) == [
        None,
        "Ann Okafor",
    ]


def test_vectors_of_different_models_are_not_compared(user, studio):
    user.add(ANN)
    studio.tag = "made+other/1"

    assert user.names(user.add(Face("ann"))) == [None]


def test_classic_links_by_name_only(user, studio):
    studio.classic = True
    first, second, uncaptioned = user.add(ANN), user.add(ANN), user.add(Face("ann"))

    assert user.shots(person="Ann Okafor") == {(first, 0), (second, 0)}
    assert user.names(uncaptioned) == [None]


def test_with_linking_off_each_video_stands_alone(user, monkeypatch):
    monkeypatch.setenv("WHOWHERE_LINK_PEOPLE", "false")
    videos = [user.add(face) for face in (ANN, ANN, Face("ann"), Face("ann"))]

    assert len({user.ids(video)[0] for video in videos}) == 4
    assert user.shots(person="Ann Okafor") == {(videos[0], 0), (videos[1], 0)}
    assert user.offer("Ann", Face("ann")).json()["code"] == "linking_off"


def test_indexing_again_applies_a_change_of_the_linking_setting(user, monkeypatch):
    faces = (ANN, ANN, Face("ann"), Face("bob"), Face("bob"))
    videos = [user.add(face) for face in faces]

    def people_after_reindex():
        for video, face in zip(videos, faces, strict=True):
            user.add(face, video_id=video)
        return [user.ids(video)[0] for video in videos]

    monkeypatch.setenv("WHOWHERE_LINK_PEOPLE", "false")
    assert len(set(people_after_reindex())) == 5
    monkeypatch.setenv("WHOWHERE_LINK_PEOPLE", "true")
    assert len(set(people_after_reindex()[:3])) == 1


@on_both_databases
def test_deleting_the_captioned_video_takes_its_name_back(user, client):
    captioned, other = user.add(ANN, external_id="MAM-1"), user.add(Face("ann"))
    cursor = user.get("/changes")["cursor"]
    assert client.delete(f"/videos/{captioned}").status_code == 204

    assert user.names(other) == [None]
    assert client.get("/search?person=Ann Okafor").json()["suggestions"] == []
    changes = {
        change["video_id"]: change for change in user.get("/changes", cursor=cursor)["results"]
    }
    assert (changes[captioned]["deleted"], changes[captioned]["external_ids"]) == (True, ["MAM-1"])
    assert not changes[other]["deleted"]


@on_both_databases
def test_the_feed_gives_each_changed_video_once_and_no_other(user):
    hers = [user.add(Face("ann")) for _ in range(3)]
    user.add(Face("bob"))
    cursor, revision = user.get("/changes")["cursor"], user.get(f"/videos/{hers[0]}")["revision"]
    assert user.get("/changes", cursor=cursor) == {"results": [], "cursor": cursor, "more": False}

    hers.append(user.add(ANN))
    first = user.get("/changes", cursor=cursor, limit=3)
    rest = user.get("/changes", cursor=first["cursor"])

    assert (first["more"], rest["more"]) == (True, False)
    assert sorted(c["video_id"] for c in first["results"] + rest["results"]) == sorted(hers)
    assert user.get(f"/videos/{hers[0]}/identification")["revision"] > revision


@on_both_databases
def test_another_process_sees_each_change_at_once(user, settings, bind_quick):
    with closing(ArchiveContext(settings, bind_quick)) as other:
        user.add(ANN)
        assert search(other, Query(person=["Ann Okafor"])).total == 1
        user.add(Face("ann"), Face("bob"))
        assert search(other, Query(person=["Ann Okafor"])).total == 2
        user.teach("Bob", Face("bob"))
        assert search(other, Query(person=["Bob"])).total == 1


def test_a_transaction_that_fails_leaves_nothing_in_memory(user, context, studio):
    video_id = user.add(Face("bob"))
    evidence, _ = studio.footage(ANN)

    def index_and_fail():
        with context.database.write() as session:
            video = session.get(Video, video_id)
            indexing.index_video(context, session, video, evidence, studio.resolve(evidence))
            raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        index_and_fail()
    later = user.add(Face("ann"), Face("bob"))

    assert user.names(later) == [None, None]
    assert user.ids(later)[1] == user.ids(video_id)[0]


@given(st.floats(-1, 1), st.floats(-1, 1), st.integers(0, 10**8), st.integers(0, 10**8))
def test_a_match_is_likelier_when_closer_and_among_fewer_strangers(a, b, few, many):
    face = calibration("face:")

    assert face.log_odds(max(a, b), min(few, many)) >= face.log_odds(min(a, b), max(few, many))


def test_no_stranger_in_a_hundred_thousand_reaches_the_threshold():
    face = calibration("face:")
    cosines = np.random.default_rng(0).normal(face.stranger_mean, face.stranger_spread, 100_000)

    assert cosines.max() > 0.363
    assert face.probability(cosines, 100_000).max() < NAMING
