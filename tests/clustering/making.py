"""Evidence written by hand. Times are in seconds, and each letter is a different face."""

from itertools import pairwise

import numpy as np

from whowhere_clustering.resolve import resolve
from whowhere_clustering.settings import ClusteringSettings
from whowhere_core.evidence.document import Evidence

LEFT, MIDDLE, RIGHT = (0.15, 0.2, 0.35, 0.5), (0.4, 0.2, 0.6, 0.5), (0.65, 0.2, 0.85, 0.5)
_SWELL = np.convolve(np.random.default_rng(0).random(30_000) ** 3, np.hanning(9), "same")
ENVELOPE = {"step_ms": 20, "values": _SWELL}


def span(start, end):
    return {"start_ms": round(start * 1000), "end_ms": round(end * 1000)}


def embedding(letter):
    vector = np.random.default_rng(ord(letter)).normal(size=128)
    return vector / np.linalg.norm(vector)


def face(letter, start, end, lips="talking", box=MIDDLE, **fields):
    """`lips` are `talking` in step with the sound or `late`, `mouthing` other words, or `still`."""
    times = np.arange(80, (end - start) * 1000, 80)
    steps = (times + start * 1000 + {"talking": 60, "late": 400}.get(lips, 77_000)).astype(
        int
    ) // 20
    mouth = {
        "times_ms": times,
        "opening": np.sqrt(_SWELL[steps]) - np.sqrt(_SWELL[steps - 4]),
        "activity": np.full(len(times), 0.02 if lips == "still" else 0.6),
    }
    own = {"id": f"{letter}@{start}", "box": box, "embedding": embedding(letter), "mouth": mouth}
    return span(start, end) | own | fields


def coloured(colour):
    """For a face as `classic` describes it: no embedding, and head and chest in one colour."""
    part = np.zeros((5, 8))
    part[0, colour] = 1
    return {"embedding": None, "silhouette": np.tile(part.ravel(), 2)}


def turn(speaker, start, end, **fields):
    return {"id": f"{speaker}@{start}", "speaker": speaker, **span(start, end), **fields}


def caption(name, start, end, **fields):
    return {"name": name, **span(start, end), **fields}


def identify(faces=None, turns=None, captions=None, *, settings=None, shots=None, **more):
    cuts = sorted(
        {0} | {item[edge] for item in faces or turns or () for edge in ("start_ms", "end_ms")}
    )
    evidence = Evidence(
        shots=shots or [{"start_ms": a, "end_ms": b} for a, b in pairwise(cuts)],
        face_tracks=faces,
        speech_turns=turns,
        captions=captions,
        envelope=ENVELOPE,
        **more,
    )
    return resolve(evidence, ClusteringSettings(**settings or {}))


def names_by_track(result):
    return {seen.track: person.name for person in result.people for seen in person.appearances}


def named(result, name):
    (person,) = [person for person in result.people if person.name == name]
    return person
