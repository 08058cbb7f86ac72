"""A protected video or span is never linked, named or searchable."""

from sqlalchemy import select

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.videos import get_video
from whowhere_core.errors import InvalidInputError
from whowhere_core.paging import Page, Paging
from whowhere_core.people.corrections import LATEST_MS, correcting
from whowhere_core.people.decisions import DecisionView, record
from whowhere_core.people.tables import Decision, Protection


def protect(
    context: ArchiveContext, video_id: str, start_ms: int = 0, end_ms: int | None = None
) -> DecisionView:
    """By default the whole video. It can be done before the video's job has run."""
    if not 0 <= start_ms < (LATEST_MS if end_ms is None else end_ms) <= LATEST_MS:
        raise InvalidInputError(f"A span cannot run from {start_ms} to {end_ms} ms.")
    with correcting(context) as correction:
        session = correction.session
        video = get_video(session, video_id)
        decision = record(
            session, "video.protect", video.id, {"start_ms": start_ms, "end_ms": end_ms}
        )
        span = {"start_ms": start_ms, "end_ms": end_ms or LATEST_MS}
        session.add(Protection(decision_id=decision.id, video_id=video.id, **span))
        correction.revise([video.id])
    return DecisionView.of(decision)


def list_protections(context: ArchiveContext, video_id: str, paging: Paging) -> Page[DecisionView]:
    query = select(Decision).join(Protection).where(Protection.video_id == video_id)
    with context.database.read() as session:
        get_video(session, video_id)
        decisions, total = paging.fetch(session, query.order_by(Protection.start_ms, Decision.id))
        return Page(results=[DecisionView.of(decision) for decision in decisions], total=total)
