import pytest
from sqlalchemy import func, select

from tests.archive.conftest import on_both_databases
from tests.archive.places.sets import KITCHEN, LAUNDRETTE, MARKET, PUB, Take, footage, photograph
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.database import Base
from whowhere_core.evidence.document import Evidence
from whowhere_core.evidence.places import Method
from whowhere_core.places.index import PlaceIndex
from whowhere_core.places.indexing import reindex


@on_both_databases
def test_a_place_is_found_in_videos_from_before_and_after_it_was_taught(scout):
    before = scout.add(PUB, KITCHEN, PUB)
    taught = scout.teach("The Queen Vic", PUB, PUB)
    after = scout.add(MARKET, PUB)

    assert (taught["location"]["shot_count"], len(taught["examples"])) == (2, 2)
    assert scout.found("the queen víc") == {(before, 0), (before, 2), (after, 1)}
    shots = scout.get(f"/videos/{after}/identification")["shots"]
    assert [[it["name"] for it in shot["locations"]] for shot in shots] == [[], ["The Queen Vic"]]


def test_a_place_that_is_never_shown_finds_nothing_unless_all_is_asked_for(scout):
    scout.add(KITCHEN, MARKET)
    scout.teach("Pub", PUB)

    assert scout.shots("Pub") == []
    assert scout.shots("Pub", min_score=0) == [0, 1]


def test_twenty_places_leave_each_its_own_shots(scout, context):
    video = scout.add(*range(1, 21))
    for room in range(1, 21):
        scout.post(
            f"/locations/Room {room}/examples/moment", video_id=video, time_ms=room * 2000 - 1
        )
    later = scout.add(7, 25, 19)

    assert scout.found("Room 7") == {(video, 6), (later, 0)}
    assert [len(it) for it in context.shared(PlaceIndex).locations_of(later)] == [1, 0, 1]


def test_a_blurred_close_up_takes_its_place_from_its_scene(scout):
    wide, close = Take(PUB, camera=1), Take(PUB, blur=0.8, outfit=1)
    in_scene = scout.add(wide, close, wide)
    scout.add(KITCHEN, close, MARKET)
    scout.teach("Pub", PUB)

    assert scout.found("Pub") == {(in_scene, 0), (in_scene, 1), (in_scene, 2)}


def test_someone_who_walks_next_door_does_not_take_the_room_along(scout):
    scout.add(*(Take(room, blur=0.3, outfit=1) for room in (PUB, PUB, PUB, PUB, KITCHEN)))
    scout.teach("Pub", PUB)
    scout.teach("Kitchen", KITCHEN)

    assert (scout.shots("Pub"), scout.shots("Kitchen")) == ([0, 1, 2, 3], [4])


def test_a_search_by_picture_needs_no_teaching(scout):
    scout.add(KITCHEN, PUB)
    hits = scout.ask("POST", "/search", files={"file": ("pub.jpg", photograph(PUB))})["results"]

    assert [hit["shot"] for hit in hits] == [1]


@on_both_databases
def test_examples_are_listed_once_shown_and_removed(scout):
    scout.add(PUB, KITCHEN)
    scout.teach("Pub", PUB, KITCHEN)
    right, wrong = scout.teach("Pub", PUB)["examples"]
    assert scout.client.get(right["picture_url"]).headers["content-type"] == "image/jpeg"
    assert scout.shots("Pub") == [0, 1]

    scout.ask("DELETE", f"/locations/Pub/examples/{wrong['id']}")
    assert scout.shots("Pub") == [0]
    scout.ask("DELETE", f"/locations/Pub/examples/{right['id']}")
    assert scout.shots("Pub") == []
    assert scout.client.get(right["picture_url"]).status_code == 404


@pytest.mark.parametrize(
    ("bad", "code"), [(b"minutes", "unreadable_picture"), (photograph(0), "no_place")]
)
def test_one_bad_picture_is_named_and_nothing_is_taught(scout, bad, code):
    files = [("files", ("good.jpg", photograph(PUB))), ("files", ("bad.jpg", bad))]
    problem = scout.client.post("/locations/Pub/examples", files=files).json()

    assert (problem["status"], problem["code"]) == (422, code)
    assert "bad.jpg" in problem["detail"]
    assert scout.get("/locations")["total"] == 0


def test_a_moment_must_be_indexed_and_unprotected(scout):
    video = scout.add(PUB, PUB)
    scout.post(f"/videos/{video}/protections", start_ms=0, end_ms=2000)

    def status(**moment):
        return scout.client.post("/locations/Pub/examples/moment", json=moment).status_code

    assert status(video_id="none", time_ms=0) == 404
    assert status(video_id=video, time_ms=4000) == status(video_id=video, time_ms=0) == 422
    assert status(video_id=video, time_ms=3000) == 200


def test_an_unknown_name_gets_suggestions(scout):
    scout.teach("Laundrette", LAUNDRETTE)
    problem = scout.client.get("/search", params={"location": "launderete"}).json()

    assert (problem["status"], problem["suggestions"]) == (404, ["Laundrette"])


def test_every_soap_has_its_own_pub(scout):
    east = scout.add(PUB, KITCHEN, collection="east")
    north = scout.add(PUB, KITCHEN, collection="north")
    scout.teach("Pub", PUB, collection="east")
    assert scout.found("Pub") == {(east, 0)}

    scout.teach("Pub", KITCHEN, collection="north")
    assert scout.found("Pub", collection="north") == {(north, 1)}
    problem = scout.client.get("/search", params={"location": "Pub"}).json()
    assert (problem["status"], len(problem["candidates"])) == (409, 2)

    scout.ask("PATCH", f"/videos/{north}", json={"collection": "east"})
    assert scout.found("Pub", collection="east") == {(east, 0), (north, 0)}


def test_a_collections_own_place_hides_an_archive_wide_one_of_its_name(scout):
    east, other = scout.add(PUB, collection="east"), scout.add(PUB)
    scout.teach("Pub", PUB)
    scout.teach("Pub", PUB, collection="east")

    assert scout.found("Pub") == {(other, 0)}
    assert scout.found("Pub", collection="east", min_score=0.9) == {(east, 0)}


@on_both_databases
def test_another_process_sees_each_change_at_once(scout, settings, bind_quick):
    elsewhere = ArchiveContext(settings, bind_quick)
    index = elsewhere.shared(PlaceIndex)
    first = scout.add(PUB)
    pub = scout.teach("Pub", PUB)["location"]["id"]
    held = index.probabilities(pub)

    second = scout.add(PUB)
    assert set(index.probabilities(pub)) == {first, second}
    scout.ask("DELETE", f"/videos/{first}")
    assert (set(index.probabilities(pub)), set(held)) == ({second}, {first})
    elsewhere.close()


def test_teaching_reports_only_the_videos_that_it_changed(scout):
    shown, _ = scout.add(PUB), scout.add(MARKET)
    cursor = scout.get("/changes")["cursor"]
    scout.teach("Pub", PUB)

    assert [it["video_id"] for it in scout.get("/changes", cursor=cursor)["results"]] == [shown]


@on_both_databases
def test_deleting_a_video_removes_all_that_came_from_it(scout, context):
    gone, kept = scout.add(PUB, KITCHEN, PUB), scout.add(PUB)
    scout.post("/locations/Pub/examples/moment", video_id=gone, time_ms=0)
    assert (kept, 0) in scout.found("Pub")

    scout.ask("DELETE", f"/videos/{gone}")
    assert scout.found("Pub") == set()
    scout.ask("DELETE", f"/videos/{kept}")
    with context.database.read() as session:
        left = {
            name: session.scalar(select(func.count()).select_from(table))
            for name, table in Base.metadata.tables.items()
            if name.startswith("place")
        }
    assert {name: rows for name, rows in left.items() if rows} == {"places": 1}


def test_a_video_with_no_views_or_no_shots_is_indexed(scout, add_video):
    scout.teach("Pub", PUB)
    add_video(footage(PUB).model_copy(update={"views": None}))
    add_video(Evidence(shots=[], views=[]))

    assert scout.teach("Pub", PUB, PUB)["location"]["shot_count"] == 0


def test_methods_are_never_compared_and_a_reindex_describes_examples_again(
    scout, context, surveyor
):
    surveyor.method = Method.TEXTURES
    scout.add(PUB)
    scout.teach("Pub", PUB)
    assert scout.shots("Pub") == []

    surveyor.method = Method.REGIONS
    reindex(context)
    assert scout.shots("Pub") == [0]
