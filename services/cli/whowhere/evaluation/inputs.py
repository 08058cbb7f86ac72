"""Reading results and references, and pairing them by video."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from pydantic import ValidationError

from whowhere_core.errors import InvalidInputError
from whowhere_core.identification import Identification
from whowhere_core.names import fold

Result = TypeVar("Result")


class EvaluationError(InvalidInputError):
    code = "invalid_evaluation_input"


@dataclass(frozen=True, slots=True)
class Line:
    """One line of a file whose fields are parted by white space."""

    place: str
    fields: list[str]

    def fault(self, complaint: str) -> EvaluationError:
        return EvaluationError(f"{self.place}: {complaint}.")

    def number(self, index: int, meaning: str) -> float:
        try:
            if math.isfinite(value := float(self.fields[index])):
                return value
        except ValueError:
            pass
        raise self.fault(f"the {meaning} must be a number, not {self.fields[index]!r}")


def read_lines(path: Path) -> Iterator[Line]:
    """Empty lines and comments are left out."""
    for number, text in enumerate(_read_text(path).split("\n"), 1):
        if (fields := text.split()) and not fields[0].startswith((";;", "#")):
            yield Line(f"{path.name}, line {number}", fields)


def read_identification(path: Path) -> Identification:
    try:
        return Identification.model_validate_json(_read_text(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the document"
        raise EvaluationError(
            f"{path.name} is not an identification: {place}: {first['msg']}."
        ) from error


def by_video(results: Iterable[tuple[str, Result]]) -> dict[str, Result]:
    found: dict[str, Result] = {}
    for video, result in results:
        if video in found:
            raise EvaluationError(f"There are two results for {video!r}. Give only one.")
        found[video] = result
    return found


def pair_videos(wanted: Iterable[str], results: Mapping[str, object]) -> dict[str, str]:
    """The key in `results` of each video that a reference names.

    A reference may add a folder or an extension, or differ in case and punctuation. A video with
    no result is an error, because a score over the others would pass for the whole.
    """
    folded = defaultdict(list)
    for key in results:
        folded[fold(key)].append(key)
    pairs = {}
    for video in wanted:
        path = PureWindowsPath(video)  # It parts at both kinds of slash.
        exact = [name for name in (video, path.name, path.stem) if name in results]
        keys = exact[:1] or folded[fold(path.name)] or folded[fold(path.stem)]
        if len(keys) != 1:
            raise EvaluationError(
                f"The reference has the video {video!r}, and {len(keys) or 'no'} results have that "
                "name. Each result is known by its file's name, less the extension."
            )
        pairs[video] = keys[0]
    return pairs


def _read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise EvaluationError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise EvaluationError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
