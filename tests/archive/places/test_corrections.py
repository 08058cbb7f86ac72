from tests.archive.conftest import on_both_databases
from tests.archive.places.sets import KITCHEN, LAUNDRETTE, MARKET, PUB, Take


@on_both_databases
def test_a_place_that_recurs_is_named_in_one_step_and_unnamed_by_undo(scout):
    first, second = scout.add(PUB, MARKET), scout.add(LAUNDRETTE, PUB)
    (group,) = scout.unnamed()
    assert (group["shot_count"], group["video_count"]) == (2, 2)
    assert group["thumbnail_url"].startswith(f"/videos/{group['moment']['video_id']}/pictures/")
    assert scout.found(group["id"]) == {(first, 0), (second, 1)}

    decision = scout.post(f"/locations/{group['id']}/rename", name="Pub")
    third = scout.add(PUB)
    assert scout.found("Pub", min_score=0.95) == {(first, 0), (second, 1), (third, 0)}
    assert scout.unnamed() == []

    scout.undo(decision)
    assert [(it["id"], it["shot_count"]) for it in scout.unnamed()] == [(group["id"], 3)]
    assert scout.client.get("/locations/Pub").status_code == 404


def test_teaching_a_place_takes_it_off_the_unnamed_list(scout):
    scout.add(PUB, KITCHEN, PUB, KITCHEN)
    assert len(scout.unnamed()) == 2
    scout.teach("Pub", PUB)

    assert [scout.shots(group["id"]) for group in scout.unnamed()] == [[1, 3]]


def test_giving_a_group_a_known_name_adds_it_to_that_place(scout):
    scout.add(PUB, KITCHEN, KITCHEN)
    pub = scout.teach("Pub", PUB)["location"]["id"]
    decision = scout.post(f"/locations/{scout.unnamed()[0]['id']}/rename", name="pub")

    assert (decision["other_id"], scout.shots("Pub")) == (pub, [0, 1, 2])
    scout.undo(decision)
    assert (scout.shots("Pub"), len(scout.unnamed())) == ([0], 1)


def test_an_unnamed_place_keeps_its_id_through_a_new_analysis(scout):
    video = scout.add(PUB, PUB)
    before = [group["id"] for group in scout.unnamed()]
    scout.add(PUB, PUB, video_id=video)

    assert [group["id"] for group in scout.unnamed()] == before != []


def test_a_rejected_shot_leaves_an_unnamed_place(scout):
    video = scout.add(PUB, PUB, PUB)
    group = scout.unnamed()[0]["id"]
    decision = scout.judge("reject", group, video, 1)
    assert scout.shots(group) == [0, 2]

    scout.undo(decision)
    assert scout.shots(group) == [0, 1, 2]


def test_renames_are_undone_in_any_order_and_reach_the_changes_feed(scout):
    video = scout.add(PUB)
    pub = scout.teach("Pub", PUB)["location"]["id"]
    scout.teach("Café", KITCHEN)
    cursor = scout.get("/changes")["cursor"]
    first, second = (scout.post(f"/locations/{pub}/rename", name=it) for it in ("Bar", "<b>Inn"))
    assert [it["video_id"] for it in scout.get("/changes", cursor=cursor)["results"]] == [video]
    assert scout.client.post(f"/locations/{pub}/rename", json={"name": "cafe"}).status_code == 409
    assert scout.client.post(f"/locations/{pub}/rename", json={"name": " "}).status_code == 422

    scout.undo(first)
    assert scout.get(f"/locations/{pub}")["name"] == "<b>Inn"
    scout.undo(second)
    assert scout.get(f"/locations/{pub}")["name"] == "Pub"


@on_both_databases
def test_a_merged_place_leads_to_the_other_until_it_is_undone(scout):
    scout.add(PUB, KITCHEN, MARKET)
    pub = scout.teach("Pub", PUB)["location"]["id"]
    snug = scout.teach("Snug", KITCHEN)["location"]["id"]
    decision = scout.post("/locations/Snug/merge", into="Pub")

    assert scout.shots("Pub") == scout.shots("Snug") == scout.shots(snug) == [0, 1]
    assert scout.client.get(f"/locations/{snug}", follow_redirects=False).status_code == 307
    assert [(it["id"], it["example_count"]) for it in scout.get("/locations")["results"]] == [
        (pub, 2)
    ]
    assert scout.client.post("/locations/Pub/merge", json={"into": snug}).status_code == 422

    scout.undo(decision)
    assert (scout.shots("Pub"), scout.shots("Snug")) == ([0], [1])


def test_a_split_moves_examples_and_shots_and_undo_brings_them_back(scout):
    video = scout.add(PUB, KITCHEN, MARKET, MARKET)
    examples = scout.teach("Pub", PUB, KITCHEN, MARKET)["examples"]
    by_example = scout.post("/locations/Pub/split", name="Kitchen", example_ids=[examples[1]["id"]])
    by_shot = scout.judge("split", "Pub", video, 2, name="Market")
    assert [scout.shots(name) for name in ("Pub", "Kitchen", "Market")] == [[0], [1], [2, 3]]

    scout.undo(by_example)
    scout.undo(by_shot)
    assert scout.shots("Pub") == scout.shots(by_shot["other_id"]) == [0, 1, 2, 3]
    assert scout.client.get("/locations/Market").status_code == 404


@on_both_databases
def test_verdicts_hold_for_a_camera_and_outlive_a_new_analysis(scout):
    takes = Take(KITCHEN, camera=1), MARKET, Take(KITCHEN, camera=1), LAUNDRETTE, PUB
    video = scout.add(*takes)
    scout.teach("Pub", PUB, KITCHEN)
    rejection = scout.judge("reject", "Pub", video, 0)
    scout.judge("confirm", "Pub", video, 1)
    assert scout.shots("Pub") == [1, 4]

    scout.add(*takes, video_id=video)
    assert scout.shots("Pub") == [1, 4]
    scout.undo(rejection)
    assert scout.shots("Pub") == [0, 1, 2, 4]


def test_the_latest_confirmation_of_a_shot_wins(scout):
    video = scout.add(MARKET)
    scout.teach("Pub", PUB)
    scout.teach("Kitchen", KITCHEN)
    scout.judge("confirm", "Pub", video, 0)
    latest = scout.judge("confirm", "Kitchen", video, 0)
    assert (scout.shots("Pub"), scout.shots("Kitchen", min_score=0.99)) == ([], [0])

    scout.undo(latest)
    assert (scout.shots("Pub", min_score=0.99), scout.shots("Kitchen")) == ([0], [])


def test_places_are_listed_by_size_or_name_a_page_at_a_time(scout):
    scout.add(PUB, PUB, KITCHEN)
    scout.teach("Queen Vic", PUB)
    scout.teach("Dot's kitchen", KITCHEN)

    def names(**query):
        return [it["name"] for it in scout.get("/locations", **query)["results"]]

    assert names() == ["Queen Vic", "Dot's kitchen"]
    assert names(order="name", limit=1) == names(offset=1) == names(q="KIT") == ["Dot's kitchen"]


def test_examples_merged_into_a_group_outlive_its_name_and_its_videos(scout):
    video = scout.add(PUB, PUB)
    naming = scout.post(f"/locations/{scout.unnamed()[0]['id']}/rename", name="Pub")
    scout.teach("Snug", KITCHEN)
    merge = scout.post("/locations/Snug/merge", into="Pub")
    scout.undo(naming)
    scout.ask("DELETE", f"/videos/{video}")
    scout.undo(merge)

    assert scout.get("/locations/Snug")["example_count"] == 1


def test_a_name_keeps_its_joiners_and_loses_stray_space(scout):
    place = scout.teach("Pub", PUB)["location"]["id"]
    scout.post(f"/locations/{place}/rename", name=" قهوه\u200cخانه\t1\n")

    assert scout.get(f"/locations/{place}")["name"] == "قهوه\u200cخانه 1"
