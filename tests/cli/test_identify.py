import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import whowhere
from tests.archive.servers import free_port
from tests.support import require
from whowhere.cli import main
from whowhere.demo.cast import COLLINS, EINSTEIN, HOPPER
from whowhere.demo.composer import compose
from whowhere.demo.rooms import CAFE
from whowhere.demo.scenes import Scene, Strap
from whowhere.engine import STANDARD_MODELS
from whowhere.passes import run_passes
from whowhere_core.evidence.document import Findings, Stage
from whowhere_core.media.probe import probe
from whowhere_core.video import Source


@pytest.fixture
def standard():
    require(*STANDARD_MODELS)


def run(*arguments):
    return CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )


def who_is_seen(result, programme):
    """For each shot, the names given to its faces from left to right."""
    return [
        [
            name
            for _, name in sorted(
                (seen.box.left, person.name)
                for person in result.people
                for seen in person.appearances
                if seen.overlap_ms(shot.span) > shot.span.duration_ms / 2
            )
        ]
        for shot in programme.shots
    ]


def test_the_captioned_are_named_wherever_they_appear_and_nobody_else_is(standard, programme):
    result = whowhere.identify(programme.path, start_timecode="10:00:00:00")

    assert who_is_seen(result, programme) == [
        [COLLINS.name],
        [HOPPER.name],
        [COLLINS.name, HOPPER.name],
        [],
        [None],
    ]
    collins, hopper = (
        next(p for p in result.people if p.name == who.name) for who in (COLLINS, HOPPER)
    )
    assert (collins.role, hopper.role) == (COLLINS.role, HOPPER.role)
    assert collins.appearances[1].speaking > 0.5 > hopper.appearances[1].speaking
    assert hopper.appearances[0].timecode_in == "10:00:03:05"
    for person in (collins, hopper):
        own_ms = sum(
            heard.overlap_ms(shot.span)
            for heard in person.speech
            for shot in programme.shots
            if shot.scene.speaker and shot.scene.speaker.name == person.name
        )
        assert own_ms > 0.85 * sum(heard.duration_ms for heard in person.speech) > 0


def test_a_voice_names_a_blurred_face_and_a_headline_names_nobody(standard, tmp_path):
    scenes = [
        Scene(4, [COLLINS], speaker=COLLINS, caption=COLLINS),
        Scene(3, [EINSTEIN], CAFE, speaker=EINSTEIN, caption=Strap("Breaking News"), dissolve=True),
        Scene(4, [COLLINS], view=2, speaker=COLLINS, blurred=True, flash=True),
    ]
    programme = compose(tmp_path / "news.mp4", scenes)

    result = whowhere.identify(programme.path)

    assert len(result.shots) == 3
    assert who_is_seen(result, programme) == [[COLLINS.name], [None], [COLLINS.name]]
    assert result.people[0].appearances[-1].linked_by == "voice"


def test_without_sound_faces_are_still_named(standard, tmp_path):
    programme = compose(tmp_path / "mute.mp4", [Scene(2.4, [HOPPER], caption=HOPPER)], sound=False)

    (hopper,) = whowhere.identify(programme.path).people

    assert (hopper.name, hopper.speech, hopper.appearances[0].speaking) == (HOPPER.name, [], None)


def test_with_no_hub_and_no_models_classic_names_people_and_says_so_once(
    programme, tmp_path, monkeypatch
):
    monkeypatch.delenv("WHOWHERE_MODELS_DIR", raising=False)
    for name, value in {
        "WHOWHERE_CACHE_DIR": tmp_path,
        "HF_HOME": tmp_path,
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
    }.items():
        monkeypatch.setenv(name, str(value))
    command = [sys.executable, "-m", "whowhere", "identify", programme.path, "--out", tmp_path]

    done = subprocess.run(command, capture_output=True, text=True, check=True)
    refused = subprocess.run([*command, "--profile", "standard"], capture_output=True, text=True)

    result = json.loads((tmp_path / "programme.json").read_text())
    assert result["profile"] == "classic"
    assert {person["name"] for person in result["people"]} == {COLLINS.name, HOPPER.name, None}
    assert done.stderr.count("classic profile") == len(done.stderr.splitlines()) == 1
    assert "classic profile" in result["warnings"][0]
    assert refused.returncode == 1
    assert "YuNet" in refused.stderr
    assert "WHOWHERE_MODELS_DIR" in refused.stderr


def test_a_bad_file_is_named_and_does_not_stop_the_rest(tmp_path):
    clip = compose(tmp_path / "clip.mp4", [Scene(0.4, room=None)], size=(160, 90), sound=False).path
    (tmp_path / "empty.mp4").touch()
    files = [
        tmp_path / "empty.mp4",
        clip,
        tmp_path / "gone.mp4",
        shutil.copy(clip, tmp_path / "clip.mov"),
    ]

    done = run("identify", *files, "--out", tmp_path / "out", "--profile", "classic")

    assert done.exit_code == 1
    assert [line.split()[1] for line in done.stderr.splitlines()] == ["empty.mp4", "gone.mp4"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "clip-2.json",
        "clip.json",
    ]
    assert "nobody was seen or heard" in done.stdout


@pytest.mark.parametrize(
    "variable", ["WHOWHERE_DEVICE", "WHOWHERE_KEYFRAMES", "WHOWHERE_FIXED_LAMBDA"]
)
def test_a_bad_setting_is_named(tmp_path, monkeypatch, variable):
    clip = compose(tmp_path / "clip.mp4", [Scene(0.4, room=None)], size=(160, 90), sound=False).path
    monkeypatch.setenv(variable, "plenty")

    done = run("identify", clip, "--profile", "classic")

    assert done.exit_code == 1
    assert f"{variable} is not valid" in done.stderr


class Counter:
    def __init__(self, fails_at=None):
        self.count, self.fails_at = 0, fails_at

    def see(self, frame):
        self.count += 1
        if self.count == self.fails_at:
            raise RuntimeError("broken")

    def finish(self, end_ms):
        return Findings(warnings=[f"{self.count} frames to {end_ms}"])


def test_a_stage_that_breaks_leaves_the_others_whole(programme):
    source = Source.of(programme.path)
    watchers = {Stage.FACE: Counter, Stage.OCR: lambda: Counter(fails_at=3)}

    outcomes = run_passes(source, probe(source), watchers, None, lambda stage, fraction: None)

    assert outcomes[Stage.FACE].warnings == ["300 frames to 12000"]
    assert str(outcomes[Stage.OCR]) == "broken"


@pytest.mark.parametrize("stopped", [Stage.FACE, Stage.SPEECH])
def test_what_progress_raises_stops_the_analysis(programme, stopped):
    source = Source.of(programme.path)

    def progress(stage, fraction):
        if stage == stopped and fraction < 1:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        run_passes(
            source,
            probe(source),
            {Stage.FACE: Counter},
            lambda sound: Findings(warnings=[str(len(list(sound)))]),
            progress,
        )


def test_help_imports_nothing_heavy():
    code = (
        "import sys, whowhere.cli as c; c.main(['--help'], standalone_mode=0); print(*sys.modules)"
    )

    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )

    assert not {"numpy", "pydantic", "sqlalchemy", "rich"} & set(loaded.stdout.split())
