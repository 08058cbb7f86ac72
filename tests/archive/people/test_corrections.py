import pytest

from tests.archive.conftest import on_both_databases
from tests.archive.people.footage import Face, at

ANN = Face("ann", "Ann Okafor")


@on_both_databases
def test_naming_one_presenter_names_them_across_the_archive(user):
    videos = [user.add(Face("ann"), Face("ann"), Face(f"guest {n}")) for n in range(10)]
    presenter = user.queue("unnamed")[0]
    assert (presenter["video_count"], presenter["screen_ms"]) == (10, 100_000)

    decision = user.post(f"/people/{presenter['id']}/rename", name="Ann Okafor")
    assert {tuple(user.names(video)) for video in videos} == {("Ann Okafor", "Ann Okafor", None)}
    assert user.people(videos[0])[0]["confirmed"]

    user.undo(decision)
    assert user.queue("unnamed")[0] == presenter
    assert user.listed(named=True) == []


def test_a_rename_holds_when_the_old_caption_airs_again(user, client):
    first = user.add(Face("ann", "Ann Okafar"))
    decision = user.post("/people/Ann Okafar/rename", name="Ann Okafor")
    second = user.add(Face("ann", "Ann Okafar"))

    assert user.names(first) == user.names(second) == ["Ann Okafor"]
    assert user.get("/people/ann okafar")["aliases"] == ["Ann Okafar"]
    user.undo(decision)
    assert user.names(first) == user.names(second) == ["Ann Okafar"]
    assert client.post(f"/decisions/{decision['id']}/undo").status_code == 404


def test_a_name_that_is_taken_needs_a_merge_or_the_word_namesake(user, client):
    user.add(ANN)
    (other,) = user.ids(user.add(Face("bob")))

    problem = client.post(f"/people/{other}/rename", json={"name": "ann okafor"}).json()
    assert (problem["code"], len(problem["candidates"])) == ("name_taken", 1)
    user.post(f"/people/{other}/rename", name="Ann Okafor", namesake=True)
    assert [pair["basis"] for pair in user.queue("duplicates")] == ["name"]
    user.post(f"/people/{other}/distinct", other=user.queue("duplicates")[0]["other"]["id"])
    assert user.queue("duplicates") == []


@pytest.mark.parametrize("captions", [("Ann Lund", "Ann Okafor"), ("Ann", "Ann"), (None, None)])
def test_a_merge_redirects_and_can_be_undone(user, client, captions):
    young, old = user.add(Face("young", captions[0])), user.add(Face("old", captions[1]))
    (gone,), (kept,) = user.ids(young), user.ids(old)

    decision = user.post(f"/people/{gone}/merge", into=kept)
    later = user.add(Face("young", captions[0]))
    assert user.ids(young) == user.ids(later) == [kept]
    assert user.names(young) == [captions[1]]
    assert client.get(f"/people/{gone}", follow_redirects=False).status_code == 307
    assert user.shots(person=gone) == {(young, 0), (old, 0), (later, 0)}

    user.undo(decision)
    assert (user.ids(young), user.ids(old)) == ([gone], [kept])
    assert user.names(young) + user.names(old) == list(captions)
    if captions[0] == "Ann Lund":
        assert user.ids(later) == [gone]


def test_merging_a_name_into_no_name_keeps_the_name(user):
    user.add(ANN)
    video = user.add(Face("profile"))
    user.post("/people/Ann Okafor/merge", into=user.ids(video)[0])

    assert user.names(video) == ["Ann Okafor"]


@on_both_databases
def test_look_alikes_can_be_split(user):
    twin = Face("ann", likeness=0.7, look="twin")
    video = user.add(ANN, Face("ann"), twin)
    assert user.names(video) == ["Ann Okafor"] * 3

    decision = user.post("/people/Ann Okafor/split", appearances=[at(video, 2)], name="Bea Okafor")
    assert user.names(video) == ["Ann Okafor", "Ann Okafor", "Bea Okafor"]
    assert len({person["id"] for person in user.people(video)}) == 2
    assert user.names(user.add(twin)) == ["Bea Okafor"]
    assert user.queue("duplicates") == []

    user.undo(decision)
    assert user.names(video) == ["Ann Okafor"] * 3
    assert user.listed() == ["Ann Okafor"]


def test_a_rejected_appearance_leaves_the_result_and_the_whole_ranking(user):
    user.add(ANN)
    video = user.add(Face("ann"), Face("ann"))
    decision = user.post("/people/Ann Okafor/reject", appearances=[at(video, 1)])

    assert user.names(video) == ["Ann Okafor", None]
    assert user.get("/search", person="Ann Okafor", min_score=0)["results"][-1]["score"] == 0
    assert user.queue("suggestions") == []
    user.undo(decision)
    assert user.names(video) == ["Ann Okafor"] * 2


def test_rejecting_a_caption_takes_its_name_back_from_other_videos(user):
    captioned, other = user.add(ANN, Face("ann")), user.add(Face("ann"))
    person_id = user.ids(other)[0]
    decision = user.post("/people/Ann Okafor/reject", appearances=[at(captioned, 0, whole=True)])

    assert user.names(captioned) + user.names(other) == [None] * 3
    assert user.people(captioned)[0]["evidence"] == []
    user.undo(decision)
    assert user.ids(captioned) + user.ids(other) == [person_id] * 3


def test_a_doubtful_name_leaves_the_queue_when_it_is_confirmed(user):
    user.add(Face("ann", "Ann Okafor", likeness=1))
    video = user.add(Face("ann", likeness=0.58))
    (question,) = user.queue("doubtful")

    user.post(f"/people/{question['person']['id']}/confirm", appearances=[question["moment"]])
    assert user.queue("doubtful") == []
    assert user.people(video)[0]["appearances"][0]["linked_by"] == "user"


@pytest.mark.parametrize("classic", [False, True])
def test_decisions_and_ids_outlive_an_analysis_by_another_model(user, studio, classic):
    shots = [ANN, Face("ann"), [Face("bob"), Face("cy")], Face("eve"), Face("dan")]
    video = user.add(*shots)
    ids = user.ids(video)
    user.post("/people/Ann Okafor/reject", appearances=[at(video, 1)])
    user.post(f"/people/{ids[3]}/rename", name="Cy Young")
    user.post(f"/people/{ids[4]}/merge", into="Cy Young")
    before = user.ids(video)

    studio.tag, studio.classic = "next/1", classic
    user.add(*shots, video_id=video)

    assert user.names(video) == ["Ann Okafor", None, None, "Cy Young", "Cy Young", None]
    assert user.ids(video) == before


@on_both_databases
def test_a_protected_span_is_never_linked_named_or_searchable(user, client):
    user.add(ANN)
    video = user.add(Face("ann"), [Face("ann", speaks=True), "Witness"], Face("ann"))
    track = user.people(video)[0]["appearances"][1]["track"]
    decision = user.post(f"/videos/{video}/protections", start_ms=6000, end_ms=7000)
    user.add(Face("ann"), [Face("ann", speaks=True), "Witness"], Face("ann"), video_id=video)

    (person,) = user.people(video)
    assert [seen["start_ms"] for seen in person["appearances"]] == [0, 10000]
    assert [tuple(span.values()) for span in person["speech"]] == [(5000, 6000), (7000, 10000)]
    assert (video, 1) not in user.shots(person="Ann Okafor", min_score=0)
    assert user.shots(text="witness") == set()
    assert client.get(f"/videos/{video}/tracks/{track}").status_code == 404
    assert user.get(f"/videos/{video}/protections")["results"] == [decision]

    user.undo(decision)
    assert user.shots(person="Ann Okafor", text="witness") == {(video, 1)}


def test_a_protected_video_names_nobody_elsewhere(user, client):
    source, other = user.add(ANN), user.add(Face("ann"))
    client.post(f"/videos/{source}/protections")

    assert (user.people(source), user.names(other)) == ([], [None])
    assert user.listed(named=True) == []
    assert client.get("/search?person=Ann Okafor").json()["suggestions"] == []


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        ("/people/Ann Okafor/rename", {"name": " ? "}, "invalid_input"),
        ("/people/Ann Okafor/merge", {"into": "ann okafor"}, "invalid_input"),
        ("/people/Ann Okafor/reject", {"appearances": [at("{}", 9)]}, "no_face_there"),
        ("/people/Ann Okafor/reject", {"appearances": [at("nowhere", 0)]}, "unknown_video"),
        ("/videos/{}/protections", {"start_ms": 5, "end_ms": 5}, "invalid_input"),
        ("/videos/{}/protections", {"start": 5}, "invalid_input"),
    ],
)
def test_a_correction_that_makes_no_sense_changes_nothing(user, client, path, body, code):
    video = user.add(ANN)
    for moment in body.get("appearances", []):
        moment["video_id"] = moment["video_id"].format(video)

    assert client.post(path.format(video), json=body).json()["code"] == code
    assert user.get("/decisions")["total"] == 0
