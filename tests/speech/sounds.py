"""Synthetic talk and music, and how a result is compared with them."""

import numpy as np

from whowhere.demo.voices import talk
from whowhere_core.media.sound import CHUNK_SAMPLES, SAMPLE_RATE
from whowhere_core.time import Span


def babble(voice, seconds, first_sentence):
    """Like `talk`, whose few sentences would repeat exactly in a long test, but ever new."""
    words = talk(voice, 24).reshape(80, -1)
    chosen = np.random.default_rng(first_sentence).choice(words, int(seconds * 4))
    return chosen.ravel()[: round(seconds * SAMPLE_RATE)]


def conversation(people, seconds, say=talk):
    """One turn for each of `people`, with no pause between. Gives the sound and the turns."""
    parts, turns, at_ms = [], [], 0
    for number, (person, length) in enumerate(zip(people, seconds, strict=True)):
        parts.append(say(person.voice, length, first_sentence=number // 2 * 3 + number))
        turns.append((Span(start_ms=at_ms, end_ms=at_ms + round(length * 1000)), person))
        at_ms = turns[-1][0].end_ms
    return np.concatenate(parts), turns


def music(seconds):
    """Plucked chords, four a second, over a held bass."""
    rng = np.random.default_rng(0)
    time = np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE
    notes = [
        sum(
            np.sin(2 * np.pi * 220 * 2 ** (step / 12) * overtone * time) / overtone**2
            for step in rng.choice([0, 3, 5, 7, 10, 12, 15], 3, replace=False)
            for overtone in (1, 2, 3, 4)
        )
        * np.exp(-4 * time)
        for _ in range(seconds * 4)
    ]
    bass = np.sin(2 * np.pi * 110 * np.arange(seconds * SAMPLE_RATE) / SAMPLE_RATE)
    return (0.04 * (np.concatenate(notes) + bass)).astype(np.float32)


def noise(seconds, rms):
    return np.random.default_rng(0).normal(0, rms, round(seconds * SAMPLE_RATE)).astype(np.float32)


def chunks(sound, size=CHUNK_SAMPLES):
    return (sound[at : at + size] for at in range(0, len(sound), size))


def speaker_during(turns, span):
    heard = {}
    for turn in turns:
        heard[turn.speaker] = heard.get(turn.speaker, 0) + turn.overlap_ms(span)
    return max(heard, key=heard.get)


def pattern(labels):
    """Labels numbered by first use, so that two labellings can be compared."""
    numbers = {}
    return [numbers.setdefault(label, len(numbers)) for label in labels]
