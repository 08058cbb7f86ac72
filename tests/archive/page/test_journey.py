"""An archivist's first hour, on `whowhere serve` with the real models."""

from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from tests.archive.platform.processes import Server
from tests.support import require
from whowhere.demo.cast import COLLINS, HOPPER
from whowhere.engine import STANDARD_MODELS

DRAGGED_NOTES = """() => {
  const dragged = new DataTransfer();
  dragged.items.add(new File(["Not a video."], "notes.mp4"));
  return dragged;
}"""


@pytest.fixture
def address(tmp_path):
    require(*STANDARD_MODELS)
    server = Server(tmp_path / "archive", profile="standard", min_free_mb=0)
    yield f"{server.api.base_url}/"
    server.stop()


def test_upload_teach_search_play_and_export(page, programme, room_pictures, refusals):
    page.goto("/")
    expect(page.get_by_text("The archive is empty")).to_be_visible()

    refusals.add(422)
    dragged = page.evaluate_handle(DRAGGED_NOTES)
    page.get_by_text("Drop videos here").dispatch_event("drop", {"dataTransfer": dragged})
    page.get_by_label("Drop videos here").set_input_files(programme.path)
    expect(page.get_by_role("alert")).to_contain_text("notes.mp4 is not a video file")
    expect(page.get_by_role("button", name="Retry: notes.mp4")).to_be_visible()
    expect(page.get_by_role("progressbar", name="Captions: done")).to_be_visible()
    page.get_by_role("link", name="Open").click()

    expect(page.locator(".face-box")).to_have_text([COLLINS.name])
    page.get_by_role("slider", name=HOPPER.name).press("ArrowRight")
    expect(page.locator(".face-box")).to_have_text([HOPPER.name])
    expect(page.get_by_text("Preview")).to_be_hidden()

    page.get_by_role("button", name="Teach this place").click()
    page.keyboard.type("Café\n")
    expect(page.get_by_role("region", name="Where").get_by_role("link")).to_contain_text("Café")

    page.get_by_role("link", name="Places", exact=True).click()
    page.get_by_role("button", name="Teach a place").click()
    page.get_by_role("combobox", name="Name").fill("Studio")
    pictures = [picture(f"{n}.jpg", data) for n, data in enumerate(room_pictures["Studio"])]
    page.get_by_label("Drop pictures").set_input_files(pictures)
    page.get_by_role("button", name="Teach", exact=True).click()
    expect(page.get_by_role("link", name="Studio")).to_be_visible()

    page.keyboard.press("/")
    page.get_by_role("combobox", name="Who").press_sequentially("coll\n")
    expect(page.get_by_text(f"2 shots · {COLLINS.name}")).to_be_visible()
    page.get_by_role("combobox", name="Where").press_sequentially("cafe\n")
    expect(page.get_by_text(f"1 shot · {COLLINS.name} in Café")).to_be_visible()
    assert set(parse_qs(page.url.partition("?")[2])) == {"person", "location"}
    page.reload()

    page.get_by_role("button", name="Play programme.mp4 at 00:00:06:10").click()
    expect(page.locator("dialog .timecode")).to_have_text("00:00:08:19")
    expect(page.locator(".face-box")).to_have_text([COLLINS.name, HOPPER.name])
    expect(page.locator("video")).to_have_js_property("paused", True)
    page.keyboard.press("Escape")

    page.get_by_role("checkbox", name="Tick programme.mp4").check()
    page.get_by_role("region", name="Ticked").get_by_role("button", name="Export").click()
    page.get_by_label("Handles").fill("0")
    with page.expect_download() as saving:
        page.keyboard.press("Enter")
    assert saving.value.suggested_filename == "Eileen-Collins-in-Café.edl"
    assert "00:00:06:10 00:00:08:20" in saving.value.path().read_text()

    page.get_by_role("button", name=f"Remove {COLLINS.name}").click()
    page.get_by_role("button", name="Remove Café").click()
    page.get_by_label("Search by picture").set_input_files(
        picture("room.jpg", room_pictures["Café"][0])
    )
    expect(page.get_by_role("button", name="Play programme.mp4 at 00:00:06:10")).to_be_visible()


def picture(name, data):
    return {"name": name, "mimeType": "image/jpeg", "buffer": data}
