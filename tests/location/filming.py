"""The face stage's findings for drawn scenes, with no video in between."""

from whowhere.demo.scenes import Staging
from whowhere_core.evidence.document import Findings
from whowhere_core.evidence.faces import Keyframe, Shot
from whowhere_core.pictures import to_jpeg

SIZE = 480, 270


def film(scenes):
    """A shot a second."""
    stagings = [Staging(scene, SIZE) for scene in scenes]
    shots = [Shot(start_ms=n * 1000, end_ms=n * 1000 + 1000) for n in range(len(scenes))]
    keyframes = [
        Keyframe(time_ms=shot.middle_ms, picture=str(n), faces=list(staging.faces.values()))
        for n, (shot, staging) in enumerate(zip(shots, stagings, strict=True))
    ]
    pictures = {str(n): to_jpeg(staging.picture()) for n, staging in enumerate(stagings)}
    return Findings(shots=shots, keyframes=keyframes), pictures
