import os
import subprocess
import sys
from collections import Counter
from functools import cache

import numpy as np
import pytest

from tests.speech.sounds import babble, chunks, conversation, music, noise, pattern, speaker_during
from tests.support import require
from whowhere.demo.cast import COELHO, COLLINS, EINSTEIN, HOPPER
from whowhere.demo.voices import talk
from whowhere_core.media.sound import SAMPLE_RATE
from whowhere_core.models.catalogue import CAMPLUS, SEGMENTATION
from whowhere_core.settings import Profile
from whowhere_speech.service import SpeechService
from whowhere_speech.settings import SpeechSettings

METHODS = {
    "standard": (Profile.STANDARD, None, [SEGMENTATION, CAMPLUS]),
    "classic": (Profile.CLASSIC, None, [SEGMENTATION]),
    "no models": (Profile.CLASSIC, "loudness", []),
}
every_method = pytest.mark.parametrize("method", METHODS)


@cache
def service(method):
    profile, detector, models = METHODS[method]
    require(*models)
    return SpeechService(profile, SpeechSettings(speech_detector=detector))


def turns_in(sound, method="standard"):
    return service(method).listen(chunks(sound)).speech_turns


@pytest.fixture(scope="module")
def panel():
    """Four people in abutting turns: more in ten seconds than the segmentation model can follow."""
    people = [COLLINS, EINSTEIN, HOPPER, COELHO, EINSTEIN, COLLINS, COELHO, HOPPER] * 2
    return conversation(people, [2.8, 3.1, 2.6, 3.4] * 4)


def assert_speakers_match(turns, truth):
    found = [speaker_during(turns, span) for span, _ in truth]
    assert pattern(found) == pattern(person.name for _, person in truth)


@every_method
def test_abutting_turns_go_to_their_speakers(method, panel):
    sound, truth = panel

    turns = turns_in(sound, method)

    assert_speakers_match(turns, truth)
    right_ms = sum(
        turn.overlap_ms(span)
        for span, _ in truth
        for turn in turns
        if turn.speaker == speaker_during(turns, span)
    )
    assert right_ms > 0.88 * truth[-1][0].end_ms
    assert len({turn.id for turn in turns}) == len(turns)


@every_method
def test_a_very_quiet_recording_gives_the_same_speakers(method, panel):
    sound, truth = panel

    assert_speakers_match(turns_in(sound / 3000, method), truth)


@pytest.mark.parametrize(("method", "share"), [("standard", 1), ("no models", 0.95)])
def test_two_speakers_stay_two_across_sections(method, share):
    seconds = np.random.default_rng(0).integers(30, 120, 150) / 10
    sound, truth = conversation([HOPPER, EINSTEIN] * 75, seconds, babble)

    turns = turns_in(sound + noise(len(sound) / SAMPLE_RATE, 0.002), method)

    heard_ms = Counter()
    for turn in turns:
        heard_ms[turn.speaker] += turn.duration_ms
    main = dict(heard_ms.most_common(2))
    assert sum(main.values()) >= share * heard_ms.total()
    assert_speakers_match([turn for turn in turns if turn.speaker in main], truth)


@every_method
def test_one_speaker_is_one_speaker(method):
    assert {turn.speaker for turn in turns_in(talk(HOPPER.voice, 25), method)} == {"s1"}


@every_method
@pytest.mark.parametrize(
    "sound",
    [
        np.zeros(0, np.float32),
        noise(0.005, 0.1),
        noise(0.05, 0.1),
        np.zeros(12 * SAMPLE_RATE, np.float32),
        np.full(SAMPLE_RATE, 0.5, np.float32),
        noise(8, 0.1),
        0.125 * np.sin(2 * np.pi * np.arange(8 * SAMPLE_RATE, dtype=np.float32) / 16),
        music(12),
    ],
    ids=["nothing", "no frame", "one picture", "silence", "offset", "hiss", "line-up", "music"],
)
def test_sound_without_speech_has_no_turns(method, sound):
    assert turns_in(sound, method) == []


@every_method
@pytest.mark.parametrize("seconds", [0.35, 1.5])
def test_a_few_words_are_placed_in_time(method, seconds):
    silence = np.zeros(70 * SAMPLE_RATE, np.float32)

    [turn] = turns_in(np.concatenate([silence, talk(COLLINS.voice, seconds), silence]), method)

    assert turn.start_ms == pytest.approx(70_000, abs=150)
    assert turn.end_ms == pytest.approx(70_000 + seconds * 1000, abs=150)


def test_speech_over_music_is_heard():
    sound = music(12) / 3
    sound[4 * SAMPLE_RATE : 8 * SAMPLE_RATE] += talk(HOPPER.voice, 4)

    [turn] = turns_in(sound)

    assert (turn.start_ms, turn.end_ms) == pytest.approx((4000, 8000), abs=300)


def test_two_people_at_once_both_have_a_turn():
    sound = np.zeros(10 * SAMPLE_RATE, np.float32)
    sound[: 6 * SAMPLE_RATE] += talk(COLLINS.voice, 6)
    sound[4 * SAMPLE_RATE :] += talk(COELHO.voice, 6, first_sentence=3)

    first, second = turns_in(sound)

    assert first.speaker != second.speaker
    assert first.overlap_ms(second) > 1200


def test_embeddings_tell_voices_apart(panel):
    sound, truth = panel
    turns = [turn for turn in turns_in(sound) if turn.duration_ms > 2000]

    vectors = np.array([turn.embedding for turn in turns])
    names = np.array([max(truth, key=lambda true: t.overlap_ms(true[0]))[1].name for t in turns])
    cosines, same = vectors @ vectors.T, names[:, None] == names

    assert np.diag(cosines) == pytest.approx(1)
    assert cosines[same].min() > cosines[~same].max()
    assert vectors.min() < 0  # A copy of the model that ends in a ReLU has been repaired.


def test_the_size_of_the_chunks_does_not_matter(panel):
    sound = np.tile(panel[0], 2)

    results = [service("no models").listen(chunks(sound, size)) for size in (7_001, len(sound))]

    assert results[0].model_dump() == results[1].model_dump()


def test_the_envelope_follows_the_band_of_speech_in_time():
    time = np.arange(80 * SAMPLE_RATE) / SAMPLE_RATE
    loudness = 1e-4 * ((time >= 1) & (time < 2)) + 5e-5 * ((time >= 63.5) & (time < 70))
    sound = loudness * np.sin(2 * np.pi * 1500 * time) + 1e-4 * np.sin(2 * np.pi * 100 * time)

    envelope = service("no models").listen(chunks(sound.astype(np.float32))).envelope

    assert (envelope.step_ms, len(envelope.values)) == (20, 4000)
    at = [48, 51, 98, 101, 3173, 3176, 3300, 3501]
    assert envelope.values[at] == pytest.approx([0, 1, 1, 0, 0, 0.5, 0.5, 0], abs=0.03)


def test_the_tag_names_the_methods_and_settings_choose_them():
    require(SEGMENTATION)
    chosen = SpeechService(Profile.STANDARD, SpeechSettings(voices="gmm"))

    assert chosen.tag == service("classic").tag
    assert len({service(method).tag for method in METHODS}) == 3


def test_classic_works_with_no_hub_at_all(tmp_path):
    script = (
        "from whowhere_core.settings import Profile;"
        "from whowhere_speech.service import SpeechService;"
        "print(SpeechService(Profile.CLASSIC).tag)"
    )
    empty = dict.fromkeys(["WHOWHERE_MODELS_DIR", "WHOWHERE_CACHE_DIR", "HF_HUB_CACHE"], tmp_path)

    tag = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | empty | {"HF_HUB_OFFLINE": "1"}, text=True
    )

    assert tag.strip() == service("no models").tag
