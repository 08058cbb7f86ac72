import pytest

from tests.archive.conftest import on_both_databases
from tests.archive.people.footage import Face, at
from whowhere_core.people.examples import redescribe_examples


@on_both_databases
def test_examples_apply_to_what_is_indexed_and_to_what_follows_until_removed(user, client):
    before = user.add(Face("jim"), Face("dot"))
    unnamed = user.ids(before)
    taught = user.teach("Jim", Face("jim"), Face("jim"))
    after = user.add(Face("jim"))

    assert user.shots(person="jim") == {(before, 0), (after, 0)}
    assert user.people(after)[0]["appearances"][0]["linked_by"] == "example"
    assert user.get("/people/Jim/examples")["results"] == taught["examples"]
    for example in taught["examples"]:
        assert client.get(example["picture_url"]).headers["content-type"] == "image/jpeg"
        assert client.delete(f"/people/Jim/examples/{example['id']}").status_code == 204
    assert user.names(before) == [None, None]
    assert user.ids(before) == unnamed
    assert user.ids(after) == unnamed[:1]
    assert client.get("/search?person=Jim").status_code == 404


def test_the_face_taught_is_the_one_that_the_pictures_share(user):
    video = user.add(Face("dot"), Face("jim"), Face("pat"))
    taught = user.teach("Jim", [Face("dot"), Face("jim")], [Face("jim"), Face("pat")], Face("eve"))

    assert user.names(video) == [None, "Jim", None]
    assert "photo2.jpg" in taught["warnings"][0]


@pytest.mark.parametrize(
    ("photographs", "code", "named"),
    [
        ([Face("jim"), []], "no_face", "photo1.jpg"),
        ([Face("jim", quality=0.2)], "poor_face", "photo0.jpg"),
        ([[Face("jim"), Face("dot")]], "which_face", "photo0.jpg"),
        ([Face("jim"), Face("dot")], "which_face", "photo1.jpg"),
    ],
)
def test_pictures_that_show_no_one_face_are_refused_by_name(user, photographs, code, named):
    problem = user.offer("Jim", *photographs).json()

    assert (problem["status"], problem["code"]) == (422, code)
    assert named in problem["detail"]
    assert user.listed() == []


def test_a_file_that_is_no_picture_is_refused_by_name(client):
    problem = client.post("/people/Jim/examples", files={"files": ("notes.txt", b"hello")}).json()

    assert (problem["code"], "notes.txt" in problem["detail"]) == ("unreadable_picture", True)


def test_examples_are_widened_with_what_they_match(user):
    near = user.add(Face("jim", likeness=0.75, look="profile"))
    far = user.add(Face("jim", likeness=0.45, look="profile"))
    user.teach("Jim", Face("jim", likeness=1))

    assert user.shots(person="Jim") == {(near, 0), (far, 0)}
    assert user.shots(person="Jim", faces="faceA") == {(near, 0)}


def test_what_is_taught_in_a_collection_applies_only_there(user, client):
    soap, news = user.add(Face("actor"), collection="soap"), user.add(Face("actor"))
    user.teach("Jim", Face("actor"), collection="soap")
    assert (user.names(soap), user.names(news)) == (["Jim"], [None])

    user.add(Face("actor", "Tom Player"))
    assert (user.names(soap), user.names(news)) == (["Jim"], ["Tom Player"])

    other = user.add(Face("other"), collection="rival")
    user.teach("Jim", Face("other"), collection="rival")
    assert client.get("/search?person=Jim").status_code == 409
    assert user.shots(person="Jim", collection="rival") == {(other, 0)}

    client.patch(f"/videos/{news}", json={"collection": "soap"})
    assert user.names(news) == ["Jim"]


def test_a_moment_in_a_video_teaches_a_face(user, client):
    first, second = user.add([Face("dot"), Face("jim")]), user.add(Face("jim"))
    assert "2 faces" in client.post("/people/Jim/examples/moment", json=at(first, 0)).text

    (example,) = user.post("/people/Jim/examples/moment", **at(first, 0, side=1))["examples"]
    assert (user.names(first), user.names(second)) == ([None, "Jim"], ["Jim"])

    client.delete(f"/people/Jim/examples/{example['id']}")
    assert (user.names(first), user.names(second)) == ([None, None], [None])


def test_examples_are_described_again_when_the_model_changes(user, studio, context):
    user.teach("Jim", Face("jim"))
    studio.tag = "next/1"
    video = user.add(Face("jim"))
    assert user.names(video) == [None]

    assert redescribe_examples(context) == []
    assert user.names(video) == ["Jim"]


def test_under_classic_an_example_names_nobody_and_says_how_weak_it_is(user, studio):
    studio.classic = True
    video = user.add(Face("jim"), Face("dot"))
    taught = user.teach("Jim", Face("jim"))
    found = user.get("/search", person="Jim")

    assert user.names(video) == [None, None]
    assert [(hit["shot"], hit["score"] < 0.5) for hit in found["results"]] == [(0, True)]
    assert "weak" in taught["warnings"][0]
    assert "weak" in found["warnings"][0]


def test_under_classic_a_picture_whose_face_was_missed_is_left_out_by_name(user, studio):
    studio.classic = True

    taught = user.teach("Jim", [], Face("jim"))

    assert len(taught["examples"]) == 1
    assert "photo0.jpg" in taught["warnings"][1]
    assert user.offer("Dot", []).json()["code"] == "no_face"
