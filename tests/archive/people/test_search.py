from datetime import date

import pytest

from tests.archive.conftest import on_both_databases
from tests.archive.people.footage import BOXES, Face

HELENE = Face("helene", "Hélène Marchetti", "Chief Economist", speaks=True)
BOB = Face("bob", "Bob Lund", speaks=True)


@pytest.fixture
def news(user):
    together = [Face("helene"), Face("bob", speaks=True)]
    return user.add(
        HELENE,
        BOB,
        together,
        ["Floods near l'Élysée", "東京都の天気"],
        Face("stranger"),
        title="News",
        external_id="MAM-1",
        collection="news",
        aired_on=date(2020, 5, 1),
    )


@on_both_databases
def test_a_hit_says_where_it_is_and_what_its_score_is_made_of(user, client, news):
    (hit,) = user.get("/search", person=["HELENE marchetti", "bob lund"])["results"]

    assert (hit["video_id"], hit["external_id"], hit["shot"]) == (news, "MAM-1", 2)
    assert (hit["timecode_in"], hit["timecode_out"]) == ("00:00:10:00", "00:00:15:00")
    first, second = hit["parts"]["people"]
    assert (first["name"], first["box"]) == ("Hélène Marchetti", list(BOXES[2][0]))
    assert hit["score"] == pytest.approx(first["score"] * second["score"], abs=1e-4)
    assert client.get(hit["thumbnail_url"]).headers["content-type"] == "image/jpeg"


def test_speaking_leaves_out_those_who_only_listen(user, news):
    assert user.shots(person="Hélène Marchetti") == {(news, 0), (news, 2)}
    assert user.shots(person="Hélène Marchetti", speaking=True) == {(news, 0)}


@on_both_databases
def test_filters_choose_videos(user, news):
    other = user.add(Face("bob"), aired_on=date(2021, 1, 1))

    def videos(**query):
        return {video for video, _ in user.shots(person="Bob Lund", **query)}

    assert videos() == {news, other}
    assert videos(video=other) == videos(aired_from="2021-01-01") == {other}
    assert (
        videos(video="MAM-1")
        == videos(collection="news")
        == videos(aired_to="2020-05-01")
        == {news}
    )


@pytest.mark.parametrize(
    ("text", "shots"),
    [("FLOODS elysee", [3]), ("東京", [3]), ("京東", []), ("floods economist", []), ("flood", [])],
)
def test_words_on_screen_are_found_whatever_their_case_and_accents(user, news, text, shots):
    assert user.shots(text=text) == {(news, shot) for shot in shots}


def test_a_query_with_no_true_match_returns_nothing_unless_all_is_asked_for(user, news):
    user.teach("Nobody Here", Face("absent"))

    assert user.get("/search", person="Nobody Here") == {"results": [], "total": 0, "warnings": []}
    assert user.get("/search", person="Nobody Here", min_score=0)["total"] == 5


def test_the_full_ranking_orders_even_faint_resemblances(user):
    video = user.add(*(Face("jim", likeness=likeness) for likeness in (0.1, 0.4, 0.9, 0.25)))
    user.teach("Jim", Face("jim", likeness=1))
    hits = user.get("/search", person="Jim", min_score=0, video=video)["results"]

    assert [hit["shot"] for hit in hits] == [2, 1, 3, 0]


def test_pages_of_equal_scores_neither_overlap_nor_leave_gaps(user, news):
    user.add(*[[]] * 6)
    whole = user.get("/search", person="Bob Lund", min_score=0)["results"]
    pages = [
        user.get("/search", person="Bob Lund", min_score=0, limit=3, offset=n)
        for n in range(0, 15, 3)
    ]

    assert [hit for page in pages for hit in page["results"]] == whole


def test_a_picture_finds_a_face_that_has_no_name(client, studio, news):
    picture = {"file": ("who.jpg", studio.photograph(Face("stranger")))}
    (hit,) = client.post("/search", files=picture).json()["results"]

    assert (hit["shot"], hit["parts"]["picture"] > 0.99) == (4, True)


@pytest.mark.parametrize(
    ("query", "status", "code"),
    [
        ("", 422, "invalid_input"),
        ("person=Bob Lund&locaton=Pub", 422, "invalid_input"),
        ("person=Bob Lund&limit=1001", 422, "invalid_input"),
        ("text=...", 422, "invalid_input"),
        ("person=Bob Lund&faces=faceA", 422, "invalid_input"),
        ("person=Bob Lund&video=nothing", 404, "unknown_video"),
    ],
)
def test_a_query_that_cannot_be_meant_is_refused(client, news, query, status, code):
    problem = client.get(f"/search?{query}").json()

    assert (problem["status"], problem["code"]) == (status, code)


def test_an_unknown_name_comes_with_suggestions(client, news):
    problem = client.get("/search?person=Helen Marcetti").json()

    assert (problem["status"], problem["suggestions"]) == (404, ["Hélène Marchetti"])


@on_both_databases
def test_a_person_has_times_company_appearances_and_reasons(user, client, news):
    later = user.add(Face("helene"))
    person = user.get("/people/helene marchetti")

    assert (person["role"], person["video_count"]) == ("Chief Economist", 2)
    assert (person["screen_ms"], person["speaking_ms"], person["shots"]) == (15000, 5000, 3)
    assert [(other["name"], other["shots"]) for other in person["seen_with"]] == [("Bob Lund", 1)]
    assert client.get(person["portrait_url"]).status_code == 200

    seen = user.get(f"/people/{person['id']}/appearances")["results"]
    assert [(it["video_id"], it["start_ms"]) for it in seen] == [
        (later, 0),
        (news, 0),
        (news, 10000),
    ]
    assert (
        user.get(f"/videos/{later}/tracks/{seen[0]['track']}")["path"][0]["box"] == seen[0]["box"]
    )

    caption, link = user.get(f"/people/{person['id']}/evidence")["results"]
    assert (caption["linked_by"], link["linked_by"]) == ("caption", "archive")
    assert caption["captions"][0]["frame_url"] == seen[1]["thumbnail_url"]


@on_both_databases
def test_people_are_listed_filtered_and_completed(user, news):
    user.teach("Ada Absent", Face("ada"))

    assert user.listed(order="name") == ["Ada Absent", "Bob Lund", "Hélène Marchetti", None]
    assert user.listed(q="mar hel") == ["Hélène Marchetti"]
    assert user.listed(q="archetti") == []
    assert set(user.listed(collection="news", named=True)) == {"Bob Lund", "Hélène Marchetti"}
