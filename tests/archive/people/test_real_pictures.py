"""The real models, on a composed programme, from teaching to the command line."""

import json
from io import BytesIO

import pytest
from click.testing import CliRunner
from PIL import Image

from tests.support import require
from whowhere.cli import main
from whowhere.demo.cast import COLLINS, EINSTEIN, HOPPER
from whowhere.demo.rooms import CAFE, STUDIO
from whowhere.engine import STANDARD_MODELS
from whowhere.loaded import engine_for
from whowhere_core.evidence.document import Evidence, Stage
from whowhere_core.settings import Profile
from whowhere_core.video import Source


@pytest.fixture
def bind_quick():
    return engine_for


@pytest.fixture(scope="module")
def analysed(programme):
    require(*STANDARD_MODELS)
    engine, pictures = engine_for(Profile.STANDARD), {}
    stages = (Stage.FACE, Stage.OCR)
    found = engine.analyse(Source.of(programme.path), stages, pictures, lambda *_: None)
    found[Stage.LOCATION] = engine.locate(found[Stage.FACE], pictures)
    return Evidence.gather(found), pictures


@pytest.fixture
def video(analysed, add_video):
    return add_video(analysed[0], pictures=analysed[1], title="[bold]News")


def upload(client, path, *pictures):
    files = [("files", (f"{n}.jpg", picture)) for n, picture in enumerate(pictures)]
    return client.post(path, files=files)


def shots(answer):
    return [hit["shot"] for hit in answer.raise_for_status().json()["results"]]


def test_a_person_is_found_in_a_place(client, video, room_pictures):
    for room in (CAFE, STUDIO):
        upload(client, f"/locations/{room.name}/examples", *room_pictures[room.name])

    def search(person, room, **more):
        return client.get("/search", params={"person": person.name, "location": room.name, **more})

    assert shots(search(COLLINS, CAFE)) == shots(search(COLLINS, CAFE, fusion="rank")) == [2]
    assert shots(search(COLLINS, STUDIO)) == [0]
    assert shots(search(HOPPER, STUDIO)) == []
    by_place_alone = search(COLLINS, CAFE, fusion="rank", alpha=0, min_score=0)
    assert set(shots(by_place_alone)[:2]) == {1, 2}
    (hit,) = search(COLLINS, CAFE).json()["results"]
    product = hit["parts"]["people"][0]["score"] * hit["parts"]["location"]
    assert hit["score"] == pytest.approx(product, abs=1e-4)
    places = client.get(f"/people/{HOPPER.name}").json()["places"]
    assert [(place["name"], place["shots"]) for place in places] == [(CAFE.name, 2)]


def test_a_picture_finds_its_face_or_else_its_place(client, video, people_pictures, room_pictures):
    def like(picture, **form):
        return client.post("/search", files={"file": ("it.jpg", picture)}, data=form)

    assert shots(like(people_pictures[EINSTEIN.name][0])) == [4]
    assert set(shots(like(room_pictures[CAFE.name][0]))) <= {1, 2}
    assert shots(like(room_pictures[CAFE.name][0]))
    assert "it.jpg" in like(room_pictures[CAFE.name][0], of="face").json()["detail"]


def test_phone_photographs_teach_a_face(client, video, people_pictures):
    photograph = Image.open(BytesIO(people_pictures[EINSTEIN.name][0]))
    sideways, heic, png = BytesIO(), BytesIO(), BytesIO()
    exif = Image.Exif()
    exif[0x0112] = 6
    photograph.rotate(90, expand=True).save(sideways, "JPEG", exif=exif)
    photograph.save(heic, "HEIF")
    photograph.convert("RGBA").save(png, "PNG")

    taught = upload(client, "/people/A/B/examples", *(f.getvalue() for f in (sideways, heic, png)))

    assert (len(taught.json()["examples"]), taught.json()["warnings"]) == (3, [])
    assert shots(client.get("/search?person=a/b")) == [4]
    stored = client.get(taught.json()["examples"][0]["picture_url"]).content
    assert shots(client.post("/search", files={"file": stored})) == [4]


def test_the_command_line_gives_what_http_gives(client, video, settings):
    def run(*options):
        return CliRunner().invoke(main, ["search", "--archive", str(settings.archive), *options])

    over_http = client.get("/search", params={"person": HOPPER.name}).json()
    assert json.loads(run("--person", HOPPER.name, "--json").stdout) == over_http
    table = run("--person", HOPPER.name, "--limit", "1").stdout
    assert ("[bold]News" in table, "1 of 2 shots" in table) == (True, True)
    assert run("--person", HOPPER.name, "--aired-from", "2020-01-01").stdout == "No shots.\n"
    assert HOPPER.name in run("--person", HOPPER.name[:-1]).stderr
    assert "--min-score" in run("--person", HOPPER.name, "--min-score", "2").stderr
