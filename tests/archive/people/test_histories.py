"""Whatever users do, in whatever order, every view of the archive agrees with every other."""

import random
from collections import Counter
from contextlib import closing, suppress

import pytest

from tests.archive.people.footage import SHOT_MS, Face, at
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.indexing import delete_video
from whowhere_core.errors import WhowhereError
from whowhere_core.paging import Paging
from whowhere_core.people import corrections, erasure, examples, profiles, protection, review
from whowhere_core.people.changes import list_changes
from whowhere_core.people.corrections import Moment
from whowhere_core.people.decisions import list_decisions
from whowhere_core.people.document import identification
from whowhere_core.search.query import Query
from whowhere_core.search.shots import search

WHO = ["ann", "bob", "cy", "dee"]
NAMES = ["Ann Okafor", "Bob Lund", "Cy Young"]


class History:
    def __init__(self, seed, context, studio, add_video):
        self.random, self.context = random.Random(seed), context
        self.studio, self.add_video, self.videos = studio, add_video, {}

    def face(self):
        who, chance = self.random.choice(WHO), self.random.random
        caption = self.random.choice([NAMES[WHO.index(who) % 3], None, None, None])
        return Face(who, caption, quality=0.9 if chance() < 0.8 else 0.2, speaks=chance() < 0.3)

    def index(self, video_id=None):
        shots = self.videos.get(video_id) or [self.face() for _ in range(3)]
        self.videos[self.add_video(self.studio.footage(*shots)[0], video_id=video_id)] = shots

    def people(self):
        return profiles.list_people(self.context, profiles.PeopleFilter(), Paging()).results

    def act(self):
        context, choice = self.context, self.random.choice
        video, name = choice(list(self.videos)), choice(NAMES)
        ids = [person.id for person in self.people()] or ["nobody"]
        person, moments = choice(ids), [Moment(**at(video, choice(range(3)), whole=choice([0, 1])))]
        decisions = [decision.id for decision in list_decisions(context, Paging()).results]
        photograph = [("it.jpg", self.studio.photograph(Face(choice(WHO))))]
        actions = [
            self.index,
            self.index,
            lambda: self.index(video),
            lambda: (
                len(self.videos) > 1 and self.videos.pop(video) and delete_video(context, video)
            ),
            lambda: corrections.rename(context, person, name, namesake=True),
            lambda: corrections.merge(context, person, choice(ids)),
            lambda: corrections.split(context, person, moments, choice([None, name])),
            lambda: corrections.confirm(context, person, choice([moments, []])),
            lambda: corrections.reject(context, person, moments),
            lambda: protection.protect(context, video, 0, SHOT_MS),
            lambda: examples.teach(context, name, photograph),
            lambda: erasure.erase(context, person),
            *[lambda: corrections.undo(context, choice(decisions or [1]))] * 3,
        ]
        with suppress(WhowhereError):
            choice(actions)()

    def results(self):
        return {video: identification(self.context, video) for video in self.videos}


def shown(result):
    return [
        (person.person_id, person.name, seen.start_ms)
        for person in result.people
        for seen in person.appearances
        if person.person_id
    ]


def scores(context, query):
    return {(hit.video_id, hit.shot): hit.score for hit in search(context, query).results}


@pytest.mark.parametrize("seed", [0, 9, 14])
def test_results_lists_searches_and_the_feed_agree(seed, context, studio, add_video, bind_quick):
    history = History(seed, context, studio, add_video)
    for _ in range(3):
        history.index()
    for _ in range(20):
        before, cursor = history.results(), int(list_changes(context).cursor)
        history.act()
        results, people = history.results(), history.people()

        told = {change.video_id for change in list_changes(context, cursor).results}
        assert {v for v in results if v in before and shown(results[v]) != shown(before[v])} <= told
        faces = [(video, *face) for video in results for face in shown(results[video])]
        times = Counter((person_id, name) for _, person_id, name, _ in faces)
        assert times == {(p.id, p.name): p.screen_ms / SHOT_MS for p in people if p.screen_ms}
        for person in people:
            hits = search(context, Query(person=[person.id], min_score=1e-9)).results
            named = {(h.video_id, h.start_ms) for h in hits if h.parts.people[0].named}
            assert named == {(video, ms) for video, who, _, ms in faces if who == person.id}
        for queue in (review.doubtful_names, review.suggestions, review.likely_duplicates):
            assert {it.person.id for it in queue(context, Paging()).results} <= {
                p.id for p in people
            }

    with closing(ArchiveContext(context.settings, bind_quick)) as restarted:
        for query in (Query(person=[person.id], min_score=0) for person in history.people()):
            assert scores(restarted, query) == pytest.approx(
                scores(context, query), rel=1e-3, abs=0
            )
