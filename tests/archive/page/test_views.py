"""The page in a browser, over made-up evidence."""

import re
from fractions import Fraction

import pytest
from playwright.sync_api import expect

from tests.archive.people.footage import SHOT_MS, Face, Studio
from tests.media.making import beeps, make, sound, source_of
from whowhere_core.access import keys
from whowhere_core.archive.profile import set_profile
from whowhere_core.media.probe import probe
from whowhere_core.settings import Profile
from whowhere_core.timecode import Timecodes

MARKUP = "<img src=x onerror=alert(1)> & <b>Ann</b>"
ANN, BOB, CAT = Face("ann", "Ann Lee", "Economist", speaks=True), Face("bob"), Face("cat")
NEWS = ANN, BOB, [Face("ann"), BOB], CAT
EDITING = re.compile(
    "^(Add|Review|Name|Rename|Confirm|Merge|Split|Erase|Teach|Protect|Edit|Delete|.* is|Not)"
)

# The bars across the top of a made frame spell its number.
FRAME_NUMBER = """(video) => {
  const pen = new OffscreenCanvas(10, 4).getContext("2d");
  pen.drawImage(video, 0, 0, 10, 4);
  const bit = (at) => (pen.getImageData(at, 0, 1, 1).data[1] > 128) << at;
  return [...Array(10).keys()].reduce((number, at) => number | bit(at), 0);
}"""


@pytest.fixture
def studio():
    return Studio()


@pytest.fixture
def bind_quick(studio):
    return lambda _: studio


@pytest.fixture(scope="module")
def mxf(tmp_path_factory):
    seconds = len(NEWS) * SHOT_MS // 1000
    path = tmp_path_factory.mktemp("mxf") / "news.mxf"
    sounds = [sound(beeps(seconds), codec="pcm_s16le")]
    return make(path, seconds, sounds, tags={"timecode": "10:00:00:00"})


@pytest.fixture
def air(studio, add_video, mxf):
    def air(*shots, **metadata):
        evidence, pictures = studio.footage(*shots)
        info = probe(source_of(mxf)).model_copy(update={"duration_ms": len(shots) * SHOT_MS})
        evidence = evidence.model_copy(update={"video": info})
        return add_video(evidence, pictures=pictures, **{"location": mxf} | metadata)

    return air


def names(client):
    return [
        person["name"] for person in client.get("/people?named=true&order=name").json()["results"]
    ]


def said(page, text):
    expect(page.locator("#toasts")).to_contain_text(text)
    expect(page.locator("[aria-busy], dialog")).to_have_count(0)


def test_an_mxf_plays_through_a_preview_on_the_right_frame(page, air):
    page.goto(f"/#/videos/{air(*NEWS)}?t=10000")
    video, timecode = page.locator("video"), page.locator(".timecode")

    expect(page.locator(".face-box")).to_have_text(["Ann Lee", ""])
    expect(page.get_by_text("Preview")).to_be_visible()
    assert video.evaluate(FRAME_NUMBER) == 250
    page.keyboard.press(",")
    expect(timecode).to_have_text("10:00:09:24")
    expect(page.locator(".face-box")).to_have_text([""])
    assert video.evaluate(FRAME_NUMBER) == 249

    lane = page.get_by_role("slider", name="Ann Lee")
    lane.click(position={"x": lane.bounding_box()["width"] * 0.125, "y": 10})
    expect(timecode).to_contain_text("10:00:02:")
    page.keyboard.press("Space")
    expect(timecode).to_contain_text(re.compile("10:00:0[4-9]"))  # Past the join of two pieces.
    page.get_by_role("slider", name="Position").fill("19000")
    expect(video).to_have_js_property("ended", True)
    assert video.evaluate("(video) => video.webkitAudioDecodedByteCount") > 0


def test_an_offline_source_says_so_and_keeps_its_timeline(page, air, refusals):
    refusals.add(409)
    page.goto(f"/#/videos/{air(*NEWS, location='/nowhere/news.mxf')}")

    expect(page.get_by_role("alert")).to_contain_text("news.mxf cannot be read")
    expect(page.get_by_role("slider", name="Ann Lee: 10 s seen · 5 s heard")).to_be_visible()


def test_a_job_that_stopped_can_be_retried(page, mxf):
    page.goto("/")
    page.get_by_label("Drop videos here").set_input_files(mxf)
    expect(page.get_by_role("progressbar", name="Faces: queued")).to_be_visible()

    page.get_by_role("button", name="Cancel: news.mxf").click()
    expect(page.get_by_text("Cancelled ·")).to_be_visible()
    page.get_by_role("button", name="Retry: news.mxf").click()

    expect(page.get_by_role("progressbar", name="Faces: queued")).to_be_visible()


def test_a_video_is_described_exported_and_deleted(page, air):
    page.goto(f"/#/videos/{air(*NEWS)}")
    expect(page.get_by_role("slider", name="Ann Lee")).to_be_visible()

    page.get_by_role("button", name="Edit the details").click()
    page.keyboard.type("Late news\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Late news")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as saving:
        page.get_by_role("dialog").get_by_role("button", name="Export").click()
    assert "Ann Lee" in saving.value.path().read_text()

    page.get_by_role("button", name="Delete the video").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_text("No videos yet")).to_be_visible()


def test_a_wrong_name_is_corrected_where_it_is_seen(page, client, air):
    page.goto(f"/#/videos/{air(*NEWS)}?t=11000")

    page.get_by_role("button", name="This is someone other than Ann Lee").click()
    page.keyboard.type("Eve Lee\n")
    expect(page.locator(".face-box")).to_have_text(["Eve Lee", ""])
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="This is not Ann Lee").click()

    expect(page.locator(".face-box")).to_have_text(["", ""])
    assert client.get("/search?person=Ann Lee").json()["total"] == 1


def test_review_names_merges_splits_and_undoes_from_the_keyboard(page, client, air):
    air(*NEWS)
    air(BOB)
    page.goto("/#/review")
    queue, keyboard = page.get_by_role("listbox", name="Unnamed people"), page.keyboard
    expect(queue.get_by_role("option")).to_contain_text(["2 videos", "1 video"])

    keyboard.type("nBob Ray\n")
    said(page, "Named Bob Ray")
    assert client.get("/search?person=Bob Ray").json()["total"] == 3
    expect(queue).to_be_focused()

    keyboard.type("mann\n")
    expect(page.get_by_text("The two become one person.")).to_be_visible()
    keyboard.press("Enter")
    said(page, "Merged an unnamed person into Ann Lee")
    expect(page.get_by_text("Everyone has a name.")).to_be_visible()

    keyboard.press("u")
    said(page, "Undone: Merged")
    keyboard.press("Control+z")
    said(page, "Undone: Named Bob Ray")
    assert names(client) == ["Ann Lee"]

    keyboard.press("s")
    expect(page.get_by_role("checkbox")).to_have_count(3)
    for key in ("Tab", "Space", "Enter"):
        keyboard.press(key)
    said(page, "Split off")
    expect(queue.get_by_role("option")).to_have_count(3)


def test_review_confirms_and_rejects_suggestions(page, client, air):
    air(ANN)
    for _ in range(2):
        air(Face("ann", seen=False, speaks=True))
    page.goto("/#/review/suggestions")
    expect(page.get_by_role("heading", name="Is this Ann Lee?")).to_be_visible()

    page.keyboard.press("x")
    said(page, "Rejected")
    page.keyboard.press("y")
    said(page, "Confirmed")

    assert client.get("/people/Ann Lee").json()["video_count"] == 2
    page.keyboard.press("6")
    expect(page.get_by_role("option")).to_contain_text(["Confirmed", "Rejected"])


def test_a_name_that_holds_markup_stays_text(page, air):
    video_id = air(*NEWS, title=MARKUP, collection=MARKUP)
    page.goto("/#/people")
    page.get_by_role("link", name="Ann Lee").click()
    expect(page.get_by_role("button", name="“Ann Lee” On screen at 0:00")).to_be_visible()

    page.get_by_role("button", name="Rename").click()
    page.get_by_role("combobox").fill(MARKUP)
    page.keyboard.press("Enter")

    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    page.get_by_role("main").get_by_role("link", name="Search").click()
    expect(page.locator(".chip")).to_have_text(MARKUP)
    page.goto(f"/#/videos/{video_id}")
    expect(page.locator(".face-box")).to_have_text(MARKUP)
    expect(page.locator("b, img[src=x]")).to_have_count(0)
    page.keyboard.press("u")
    expect(page.locator(".face-box")).to_have_text("Ann Lee")


def test_a_taken_name_offers_a_merge_or_a_namesake(page, client, air, refusals):
    refusals.add(409)
    air(*NEWS)
    page.goto("/#/review")
    page.get_by_role("button", name="Name", exact=True).click()
    page.keyboard.type("Ann Lee\n")

    page.get_by_role("radio", name="Another Ann Lee").check()
    page.keyboard.press("Enter")

    said(page, "Named Ann Lee")
    assert names(client) == ["Ann Lee", "Ann Lee"]


def test_protecting_and_erasing_ask_first(page, client, air):
    video_id = air(*NEWS)
    page.goto(f"/#/videos/{video_id}?t=11000")
    expect(page.get_by_role("slider", name="Ann Lee: 10 s seen")).to_be_visible()

    page.get_by_role("button", name="Protect").click()
    page.get_by_role("combobox").select_option("A part of it")
    page.get_by_role("dialog").get_by_role("button", name="Protect").click()
    expect(page.get_by_role("note").last).to_contain_text("Protected 0:10–0:15")
    page.get_by_role("link", name="Ann Lee 5 s seen").click()

    page.get_by_role("button", name="Erase this person").click()
    page.get_by_role("button", name="Erase for good").click()
    assert names(client) == ["Ann Lee"]
    page.get_by_label("Type “erase”").fill("erase")
    page.get_by_role("button", name="Erase for good").click()
    said(page, "Erased from 1 video")
    assert names(client) == []


def test_a_reader_signs_in_and_sees_no_edit_controls(page, context, air, refusals):
    refusals.add(401)
    video_id = air(*NEWS)
    with context.database.write() as session:
        reader = keys.create_key(session, keys.KeyRequest(name="Reading room", role="read"))
    page.goto(f"/#/videos/{video_id}")

    page.get_by_label("API key").press_sequentially("wrong\n")
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    page.get_by_label("API key").fill(reader.key)
    page.keyboard.press("Enter")

    controls = page.get_by_role("button", name=EDITING).or_(page.get_by_role("link", name=EDITING))
    expect(page.locator(".face-box")).to_have_text("Ann Lee")
    expect(controls).to_have_count(0)
    page.get_by_role("link", name="Ann Lee").first.click()
    page.get_by_role("checkbox").first.check()
    expect(page.get_by_role("button", name="Export")).to_be_visible()
    expect(controls).to_have_count(0)
    for view in ("People", "Places", "Videos"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.get_by_role("heading", name=view, level=1)).to_be_visible()
        expect(controls).to_have_count(0)

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    assert page.request.get("/people").status == 401


def test_the_page_says_when_the_archive_fell_back_to_classic(page, context):
    with context.database.write() as session:
        set_profile(session, Profile.CLASSIC, "The face model could not be had.")

    answer = page.goto("/")

    expect(page.get_by_role("note")).to_have_text("The face model could not be had.")
    assert "default-src 'none'" in answer.headers["content-security-policy"]


def test_long_lists_and_long_videos_make_few_elements(page, air):
    video_id = air(*(Face(f"guest {shot % 70}") for shot in range(700)))

    page.goto(f"/#/videos/{video_id}")
    expect(page.get_by_role("button", name="Show more people")).to_be_visible()
    assert page.locator(".timeline *").count() < 700

    page.get_by_role("link", name="People").click()
    page.get_by_role("button", name="Next page").click()
    expect(page.locator(".card")).to_have_count(10)
    page.reload()
    expect(page.get_by_text("61–70 of 70")).to_be_visible()


def test_the_playhead_counts_timecode_as_the_server_does(page):
    starts = {
        "25/1": "23:59:00:00",
        "24000/1001": "01:00:00:00",
        "30000/1001": "09:59:30;12",
        "60000/1001": "00:01:00;04",
    }
    page.goto("/")
    for rate, start in starts.items():
        frames = [*range(0, 4000, 7), *range(860, 920), *range(0, 5_000_000, 17_981)]
        times_ms = [round(frame * 1000 / Fraction(rate)) for frame in frames]

        shown = page.evaluate(
            """async ([info, times]) =>
              times.map((await import("/static/lib/timecode.js")).timecodes(info))""",
            [{"frame_rate": rate, "start_timecode": start}, times_ms],
        )

        assert shown == list(map(Timecodes(Fraction(rate), start).at, times_ms))
