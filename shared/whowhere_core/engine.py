"""What the archive asks of the services, without importing them."""

from collections.abc import Callable, Collection, MutableMapping
from typing import Protocol

from whowhere_core.evidence.document import Evidence, Findings, Stage
from whowhere_core.evidence.faces import PicturedFace
from whowhere_core.evidence.places import View
from whowhere_core.identification import Identification
from whowhere_core.video import Source

Pictures = MutableMapping[str, bytes]
"""One video's keyframes and portraits, as JPEG files by key."""

Progress = Callable[[Stage, float], None]
"""Told the fraction done, from any thread. What it raises stops the analysis."""


class Analysers(Protocol):
    """Long work on a whole video."""

    def analyse(
        self,
        source: Source,
        stages: Collection[Stage],
        pictures: Pictures | None,
        progress: Progress,
    ) -> dict[Stage, Findings | Exception]:
        """Run any of face, OCR and speech over one decode. A failed stage does not stop the rest.

        A fault in the file itself is raised.
        """

    def locate(self, faces: Findings, pictures: Pictures) -> Findings:
        """Run the location stage on the face stage's keyframes."""


class QuickWork(Protocol):
    """Short work that a request waits for. Pictures are image files' bytes."""

    def model_tags(self) -> dict[Stage, str]:
        """What `Findings.models` would say of an analysis made now."""

    def find_faces(self, picture: bytes) -> list[PicturedFace]: ...

    def describe_place(self, picture: bytes) -> View: ...

    def resolve(self, evidence: Evidence) -> Identification: ...
