import pytest

from tests.archive.conftest import on_both_databases
from tests.archive.places.sets import KITCHEN, MARKET, PUB, THE_END, TITLES, Take

TITLE_CARD, END_CARD = Take(TITLES, camera=TITLES), Take(THE_END, camera=THE_END)
OPENING = Take(PUB, camera=20), Take(MARKET, camera=21, length_ms=1200), TITLE_CARD
STORY = PUB, *[KITCHEN] * 7


def spans(scout, video):
    credits = scout.get(f"/videos/{video}/credits")["results"]
    return {it["kind"]: (it["start_ms"], it["end_ms"]) for it in credits}


@on_both_databases
def test_what_lies_outside_taught_credits_ranks_low(scout):
    scout.add(PUB, TITLE_CARD, *STORY, END_CARD, PUB)
    scout.teach("Pub", PUB)
    opening = scout.teach("opening", TITLES, kind="credits")
    scout.teach("closing", THE_END, kind="credits")

    hits = scout.get("/search", location="Pub", min_score=0.05)["results"]
    assert [(hit["shot"], round(hit["score"], 1)) for hit in hits] == [(2, 1), (11, 0.2), (0, 0.1)]
    assert (opening["video_count"], scout.shots("Pub")) == (1, [2])

    scout.ask("DELETE", f"/credits/opening/examples/{opening['examples'][0]['id']}")
    assert scout.shots("Pub") == [0, 2]


@pytest.mark.parametrize(("method", "found"), [("histogram", {"opening": (0, 4000)}), ("none", {})])
def test_the_method_is_a_setting(scout, monkeypatch, method, found):
    monkeypatch.setenv("WHOWHERE_CREDITS_METHOD", method)
    scout.teach("opening", TITLES, kind="credits")

    assert spans(scout, scout.add(PUB, TITLE_CARD, *STORY)) == found


def test_a_moment_teaches_credits_in_its_collection_until_its_video_goes(scout):
    source, same, other = (
        scout.add(PUB, TITLE_CARD, *STORY, collection=it) for it in ("east", "east", "north")
    )
    scout.post("/credits/opening/examples/moment?collection=east", video_id=source, time_ms=3999)
    assert (spans(scout, same), spans(scout, other)) == ({"opening": (0, 4000)}, {})

    scout.ask("DELETE", f"/videos/{source}")
    assert spans(scout, same) == {}


def test_an_opening_that_repeats_needs_no_example(scout):
    first = scout.add(*OPENING, *STORY)
    assert spans(scout, first) == {}
    second = scout.add(MARKET, *OPENING, *STORY)

    assert spans(scout, first) == {"opening": (0, 5200)}
    assert spans(scout, second) == {"opening": (0, 7200)}


def test_a_long_scene_before_repeated_titles_keeps_its_rank(scout):
    story = [Take(KITCHEN, length_ms=20_000)] * 6
    scout.add(*OPENING, *story)
    cold_open = scout.add(Take(PUB, length_ms=40_000), *OPENING, *story)

    assert spans(scout, cold_open) == {"opening": (40_000, 45_200)}


def test_neither_a_second_copy_nor_a_regular_presenter_is_credits(scout):
    programme = [Take(PUB, camera=n) for n in range(30, 50)]
    presenter = Take(KITCHEN, camera=60, outfit=1, length_ms=6000)
    videos = [scout.add(*takes) for takes in (programme, programme[1:])]
    videos += [scout.add(presenter, *STORY) for _ in range(2)]

    assert [spans(scout, video) for video in videos] == [{}] * 4
