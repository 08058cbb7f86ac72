"""Naming the people in one video, with no archive."""

import warnings
from os import PathLike

from whowhere.engine import Engine, choose_profile
from whowhere.loaded import engine_for
from whowhere_core.engine import Progress
from whowhere_core.errors import WhowhereError
from whowhere_core.evidence.document import Evidence, Findings, Stage
from whowhere_core.identification import Identification
from whowhere_core.namelist import load_name_list
from whowhere_core.settings import Profile
from whowhere_core.video import Source


class AnalysisFailedError(WhowhereError):
    code = "analysis_failed"


def identify(
    path: str | PathLike[str],
    *,
    profile: Profile | str | None = None,
    audio_tracks: list[int] | None = None,
    program: int | None = None,
    start_timecode: str | None = None,
) -> Identification:
    """Who is seen and heard in a video, and when. Models stay loaded between calls.

    Raises a `WhowhereError` that names the cause if the file or a model cannot be read.
    """
    chosen, notice = choose_profile(Profile(profile) if profile else None)
    if notice:
        warnings.warn(notice, stacklevel=2)
    choices = {"audio_tracks": audio_tracks, "program": program, "start_timecode": start_timecode}
    source = Source.of(str(path)).model_copy(update=choices)
    engine = engine_for(chosen)
    return engine.resolve(gather_evidence(engine, source, lambda stage, fraction: None, notice))


def gather_evidence(
    engine: Engine, source: Source, progress: Progress, notice: str | None = None
) -> Evidence:
    """A stage that breaks is recorded as missing. One that the user can put right is raised."""
    load_name_list()  # A fault in it should not wait until the video is analysed.
    outcomes = engine.analyse(source, (Stage.FACE, Stage.SPEECH, Stage.OCR), None, progress)
    found = {
        stage: part if isinstance(part, Findings) else None for stage, part in outcomes.items()
    }
    notes = [notice] if notice else []
    for stage, failure in outcomes.items():
        if isinstance(failure, WhowhereError):
            raise failure
        if isinstance(failure, Exception):
            notes.append(f"The {stage} stage failed on {source.filename}: {failure!r}.")
    if not any(found.values()):
        raise AnalysisFailedError(" ".join(notes))
    evidence = Evidence.gather(found)
    return evidence.model_copy(update={"warnings": notes + evidence.warnings})
