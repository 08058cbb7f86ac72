"""Comparing places' examples with the archive's views, and storing what comes of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import ColumnElement, delete, or_, select
from sqlalchemy.orm import Session

from whowhere_core.evidence.places import Method, View
from whowhere_core.places.finding import family_of
from whowhere_core.places.fusion import fuse_ranks
from whowhere_core.places.matching import Question
from whowhere_core.places.results import announce_change, set_strengths
from whowhere_core.places.scenes import UNSEEN, in_context
from whowhere_core.places.settings import PlaceSettings
from whowhere_core.places.tables import (
    Place,
    PlaceDescriptor,
    PlaceExample,
    PlaceResult,
    PlaceSegment,
    PlaceVideo,
    Widening,
)
from whowhere_core.places.views import (
    MATCHERS,
    Holdings,
    descriptor_id,
    read_descriptors,
    read_videos,
)
from whowhere_core.values import Floats

_CERTAIN = 50.0
_LATEST_EXAMPLES = 64
"""Of each sign. An older moment still holds for its own shots."""


@dataclass
class Lesson:
    """All that users have said of one place."""

    examples: dict[Method, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    rejected: dict[Method, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    widening: dict[Method, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    verdicts: dict[str, dict[int, bool]] = field(default_factory=dict)
    """By video and view, whether it shows the place."""

    def add(self, descriptors: dict[Method, bytes], *, rejected: bool = False) -> None:
        for method, descriptor in descriptors.items():
            kept = (self.rejected if rejected else self.examples)[method]
            kept[:] = [*kept, descriptor][-_LATEST_EXAMPLES:]


def read_lesson(session: Session, place: Place) -> Lesson:
    taught = PlaceExample.place_id.in_(family_of(session, place))
    examples = session.scalars(select(PlaceExample).where(taught).order_by(PlaceExample.added_at))
    videos = read_videos(
        session, PlaceVideo.video_id.in_(select(PlaceExample.video_id).where(taught))
    )
    lesson = Lesson()
    pictures = []
    for example in examples:
        if example.view:
            pictures.append(View.model_validate_json(example.view))
        elif (video := videos.get(example.video_id or "")) and (
            view := video.view_at(example.time_ms or 0)
        ) is not None:
            lesson.verdicts.setdefault(video.video_id, {})[view] = not example.rejected
    moments = {
        descriptor_id(videos[video_id].key, method, view): (method, shown)
        for video_id, views in lesson.verdicts.items()
        for view, shown in views.items()
        for method in Method
    }
    stored = read_descriptors(session, list(moments))
    for key, (method, shown) in moments.items():
        if key in stored:
            lesson.add({method: stored[key]}, rejected=not shown)
    for picture in pictures:
        lesson.add(picture.descriptors)
    widening = select(Widening.method, PlaceDescriptor.data).join(PlaceDescriptor)
    for name, data in session.execute(widening.where(Widening.place_id == place.id)):
        lesson.widening[Method(name)].append(data)
    return lesson


def _widen(session: Session, place: Place, lesson: Lesson, holdings: Holdings) -> None:
    fusion = PlaceSettings().place_example_fusion
    for method, shelf in holdings.shelves.items():
        # Examples that have led to a wrong shot are not to be trusted to find more of their own.
        if (examples := lesson.examples.get(method)) and not lesson.rejected.get(method):
            views = np.array(MATCHERS[method].widen(Question(examples, (), fusion), shelf), int)
            lesson.widening[method] = shelf.descriptors(views)
            session.add_all(
                Widening(descriptor_id=it, place_id=place.id, method=method)
                for it in shelf.ids(views)
            )


def score(
    holdings: Holdings, lesson: Lesson, others: Sequence[Lesson] = ()
) -> Iterator[tuple[str, Floats]]:
    """For each video that can be compared, each shot's log-odds of being in the place."""
    settings = PlaceSettings()
    found: dict[Method, Floats] = {}
    for method, shelf in holdings.shelves.items() if lesson.examples else ():
        if not lesson.examples.get(method):
            continue
        matcher, rivals = MATCHERS[method], [other.examples.get(method, []) for other in others]
        fusion = settings.place_example_fusion
        question = Question(lesson.examples[method], rivals, fusion, lesson.widening[method])
        similarities = matcher.similarities(question, shelf)
        found[method] = (similarities - matcher.even_odds) / matcher.spread
        if lesson.rejected.get(method):
            # What was rejected competes like another place.
            against = matcher.similarities(Question(lesson.rejected[method], rivals), shelf)
            doubt = np.logaddexp(0, (against - matcher.even_odds) / matcher.spread)
            found[method] = found[method] - doubt
    # Bounded, so that a verdict outweighs any, but with no ties at the bounds.
    found = {it: (UNSEEN * np.tanh(found[it] / UNSEEN)).astype(np.float32) for it in found}
    spans = {method: holdings.shelves[method].spans for method in found}
    if Method.WORDS in found and spans[Method.WORDS] == spans.get(Method.GLOBAL):
        pair = found[Method.WORDS], found[Method.GLOBAL]
        found[Method.WORDS] = fuse_ranks(*pair, settings.place_rank_weight)
    for video in holdings.videos.values():
        first = next((method for method in found if video.key in spans[method]), None)
        verdicts = lesson.verdicts.get(video.video_id, {})
        if first is None and not verdicts:
            continue
        strengths = np.full(len(video.layout), UNSEEN, np.float32)
        if first:
            of_views = found[first][spans[first][video.key]]
            strengths = in_context(video.layout, of_views, settings.place_context)
        for view, shown in verdicts.items():
            strengths[video.layout["view"] == view] = _CERTAIN if shown else -_CERTAIN
        yield video.video_id, strengths


def rescore(
    session: Session, places: Iterable[Place], old_names: Iterable[str | None] = ()
) -> None:
    """After these places' examples or names changed, bring the whole archive up to date."""
    session.flush()
    known, changed = named_places(session), set(places)
    names = {place.folded for place in changed} | set(old_names)
    alone = _stands_alone(session)
    changed |= {place for place in known if place.folded in names or not alone}
    session.execute(delete(Widening).where(Widening.place_id.in_(it.id for it in changed)))
    for collection in {place.collection for place in changed}:
        scope = [PlaceVideo.collection == collection] if collection else []
        holdings = Holdings(session, *scope)
        here = [place for place in changed if place.collection == collection]
        lessons = {place: read_lesson(session, place) for place in known if place in here}
        for place, lesson in lessons.items():
            _widen(session, place, lesson, holdings)
        _store(session, holdings, lessons, [place for place in here if place not in lessons])


def score_video(session: Session, video: PlaceVideo) -> None:
    """Look for every known place in a video that was just indexed."""
    session.flush()
    if _stands_alone(session, PlaceSegment.video_key == video.key):
        applies = or_(Place.collection.is_(None), Place.collection == video.collection)
        lessons = {place: read_lesson(session, place) for place in named_places(session, applies)}
        _store(session, Holdings(session, PlaceVideo.key == video.key), lessons)
    else:
        rescore(session, named_places(session))


def named_places(session: Session, *which: ColumnElement[bool]) -> list[Place]:
    named = Place.folded.is_not(None) & Place.merged_into.is_(None)
    return list(session.scalars(select(Place).where(named, *which).order_by(Place.id)))


def _stands_alone(session: Session, *which: ColumnElement[bool]) -> bool:
    methods = session.scalars(select(PlaceSegment.method).where(*which).distinct())
    return all(MATCHERS[Method(method)].stands_alone for method in methods)


def _store(
    session: Session, holdings: Holdings, lessons: dict[Place, Lesson], gone: Iterable[Place] = ()
) -> None:
    found: dict[str, dict[str, Floats]] = {place.id: {} for place in (*lessons, *gone)}
    for place, lesson in lessons.items():
        # A collection's own place hides an archive-wide one of the same name.
        namesakes = named_places(session, Place.folded == place.folded)
        hidden_in = {it.collection for it in namesakes} - {None, place.collection}
        others = [other for other in lessons.values() if other is not lesson]
        for video_id, strengths in score(holdings, lesson, others):
            if holdings.videos[video_id].collection not in hidden_in:
                found[place.id][video_id] = strengths
    rows = select(PlaceResult).join(PlaceVideo, PlaceVideo.video_id == PlaceResult.video_id)
    changed = [
        result.video_id
        for result in session.scalars(rows.where(*holdings.which)).all()
        if set_strengths(result, {place: found[place].get(result.video_id) for place in found})
    ]
    announce_change(session, changed)
