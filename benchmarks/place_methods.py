"""The search paper's table: the MAP of each place method, filter and fusion.

    python -m benchmarks.place_methods FOLDER REFERENCE.json [--profile classic]

The reference names example pictures, relative to itself, and labels the shots of the folder's
videos. A shot's `location` is null where it is none of the examples' places.

    {"examples": {"locations": {"Pub": ["pub.jpg"]}, "people": {"Jim": ["jim.jpg"]},
                  "credits": {"opening": ["title.jpg"]}},
     "shots": [{"video": "1.mp4", "start_ms": 0, "end_ms": 4000, "people": ["Jim"],
                "location": "Pub"}]}
"""

import argparse
import json
import os
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import process_time

from whowhere.engine import Engine
from whowhere.evaluation.search import score_search
from whowhere.opening import settings_for
from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.indexing import index_video
from whowhere_core.archive.profile import set_profile
from whowhere_core.archive.schema import migrate
from whowhere_core.archive.tables import Video
from whowhere_core.evidence.document import Evidence, Stage
from whowhere_core.people import examples as people
from whowhere_core.places import credits_examples
from whowhere_core.places import examples as places
from whowhere_core.places.programme import mark_credits
from whowhere_core.places.scoring import named_places, rescore
from whowhere_core.search.query import Query
from whowhere_core.search.shots import search
from whowhere_core.settings import Profile
from whowhere_core.video import Source

_PAPER = {"place_threads": "sift", "place_example_fusion": "max"}
_WHOLE = {"place_masking": "false"}
METHODS = {
    "regions": {"place_method": "regions"},
    "regions, people left in": {"place_method": "regions"} | _WHOLE,
    "textures": {"place_method": "textures"},
    "textures, people left in": {"place_method": "textures"} | _WHOLE,
    "words": {"place_method": "words"} | _PAPER,
    "words, people left in": {"place_method": "words"} | _PAPER | _WHOLE,
    "global": {"place_method": "global"} | _PAPER,
    "global, people left in": {"place_method": "global"} | _PAPER | _WHOLE,
    "words+global": {"place_method": "words+global"} | _PAPER,
    "words, a frame a second": {"place_method": "words", "keyframes": "each_second"} | _PAPER,
    "global, ten frames a shot": {"place_method": "global", "keyframes": "ten_a_shot"} | _PAPER,
}
_BARE = {"place_context": "none", "credits_method": "none"}
FILTERS = {
    "MEAN of examples": _BARE | {"place_example_fusion": "mean"},
    "MAX of examples": _BARE | {"place_example_fusion": "max"},
    "no filter": _BARE,
    "histogram credits": _BARE | {"credits_method": "histogram"},
    "picture credits": _BARE | {"credits_method": "picture"},
    "thread MEAN": _BARE | {"place_context": "thread_mean"},
    "thread MAX": _BARE | {"place_context": "thread_max"},
    "scenes": _BARE | {"place_context": "scene"},
    "scenes and credits": {},
}
FUSIONS = {
    "with person, product": {},
    "with person, ranks": {"fusion": "rank"},
    "with person, faceA": {"faces": "faceA"},
}
_FEWEST_SHOTS = 3


def choose(settings: dict[str, str]) -> None:
    for choices in (*METHODS.values(), *FILTERS.values()):
        for name in choices:
            os.environ.pop(f"WHOWHERE_{name.upper()}", None)
    os.environ.update({f"WHOWHERE_{name.upper()}": value for name, value in settings.items()})


class Trial:
    def __init__(self, folder: Path, reference: Path, profile: Profile) -> None:
        labels = json.loads(reference.read_text())
        self.folder, self.profile, self.shots = folder, profile, labels["shots"]
        self.examples = {
            kind: {
                name: [(file, (reference.parent / file).read_bytes()) for file in files]
                for name, files in labels["examples"].get(kind, {}).items()
            }
            for kind in ("people", "locations", "credits")
        }
        self._faces = {}

    def build(self, directory: str, keyframes: str | None) -> tuple[ArchiveContext, float]:
        """An archive under the chosen settings, and the CPU time that places took for a shot."""
        engine = Engine(self.profile)
        context = ArchiveContext(settings_for(directory), lambda _: engine)
        migrate(context.database)
        with context.database.write() as session:
            set_profile(session, self.profile)
        engine.model_tag(Stage.LOCATION)
        spent_s = 0.0
        for name in sorted({shot["video"] for shot in self.shots}):
            source = Source.of(self.folder / name)
            if (name, keyframes) not in self._faces:
                pictures = {}
                found = engine.analyse(source, [Stage.FACE], pictures, lambda *_: None)
                self._faces[name, keyframes] = found[Stage.FACE], pictures
            faces, pictures = self._faces[name, keyframes]
            spent_s -= process_time()
            views = engine.locate(faces, pictures)
            spent_s += process_time()
            evidence = Evidence.gather({Stage.FACE: faces, Stage.LOCATION: views})
            identification = engine.resolve(evidence)
            with context.database.write() as session:
                session.add(video := Video(id=name, source_json=source.model_dump(), info_json={}))
                index_video(context, session, video, evidence, identification)
        lessons = people.teach, places.teach, credits_examples.teach_credits
        for teach, by_name in zip(lessons, self.examples.values(), strict=True):
            for name, files in by_name.items():
                teach(context, name, files)
        return context, spent_s / len(self.shots)

    def mean_ap(self, context: ArchiveContext, persons: list[list[str]], **terms: str) -> float:
        judgements, run = {}, {}
        for place in self.examples["locations"]:
            for who in persons:
                relevant = {
                    str(number): 1
                    for number, shot in enumerate(self.shots)
                    if shot["location"] == place and set(who) <= set(shot["people"])
                }
                if len(relevant) >= _FEWEST_SHOTS:
                    query = Query(person=who, location=place, min_score=0, limit=1000, **terms)
                    ranked = dict.fromkeys(map(self._label, search(context, query).results))
                    judgements[f"{who} {place}"] = relevant
                    run[f"{who} {place}"] = {shot: -rank for rank, shot in enumerate(ranked)}
        return mean(score_search(judgements, run).values()) if judgements else float("nan")

    def _label(self, hit) -> str:
        middle_ms = (hit.start_ms + hit.end_ms) / 2
        numbers = (
            str(number)
            for number, shot in enumerate(self.shots)
            if shot["video"] == hit.video_id and shot["start_ms"] <= middle_ms < shot["end_ms"]
        )
        return next(numbers, f"{hit.video_id} {hit.shot}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--profile", type=Profile, default=Profile.STANDARD)
    parser.add_argument("--method", action="append", choices=METHODS, help="only these rows")
    arguments = parser.parse_args()
    trial = Trial(arguments.folder, arguments.reference, arguments.profile)
    columns = ["method", *FILTERS, *FUSIONS, "CPU ms a shot"]
    print("|", " | ".join(columns), "|\n|", " --- |" * len(columns))
    for title in arguments.method or METHODS:
        choose(METHODS[title])
        with TemporaryDirectory() as directory:
            context, shot_s = trial.build(directory, METHODS[title].get("keyframes"))
            figures = []
            for settings in FILTERS.values():
                choose(METHODS[title] | settings)
                with context.database.write() as session:
                    mark_credits(session)
                    rescore(session, named_places(session))
                figures.append(trial.mean_ap(context, [[]]))
            persons = [[name] for name in trial.examples["people"]]
            figures += [trial.mean_ap(context, persons, **terms) for terms in FUSIONS.values()]
            context.close()
        cells = [title, *(f"{figure:.3f}" for figure in figures), f"{shot_s * 1000:.0f}"]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
