"""The average precision of searches, by trec_eval."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from whowhere.evaluation.inputs import EvaluationError, read_lines
from whowhere_core.extras import import_extra

ir_measures = import_extra("ir_measures", "evaluate")

Judgements = Mapping[str, Mapping[str, int]]
"""For each topic, each judged shot's relevance. Above zero is relevant."""
Run = Mapping[str, Mapping[str, float]]
"""For each topic, each found shot's score. Higher comes first."""


def score_search(judgements: Judgements, run: Run) -> dict[str, float]:
    """The average precision of each topic that has a relevant shot. Their mean is the MAP.

    A topic that the run lacks scores 0.
    """
    topics = {
        topic: {shot: int(relevance > 0) for shot, relevance in shots.items()}
        for topic, shots in judgements.items()
        if max(shots.values(), default=0) > 0
    }
    if not topics:
        raise EvaluationError("The judgements call no shot relevant.")
    if run and not topics.keys() & run.keys():
        raise EvaluationError(
            f"The run and the judgements share no topic: one has {next(iter(run))!r}, "
            f"the other {next(iter(topics))!r}."
        )
    ranked = {topic: dict(run[topic]) for topic in topics if run.get(topic)}
    found = {m.query_id: m.value for m in ir_measures.iter_calc([ir_measures.AP], topics, ranked)}
    return {topic: float(found[topic]) for topic in topics}


def read_judgements(path: Path) -> Judgements:
    """From TREC qrels. TRECVID's fifth column, the stratum before the relevance, is passed over."""
    judgements: dict[str, dict[str, int]] = defaultdict(dict)
    for line in read_lines(path):
        if len(line.fields) not in (4, 5):
            raise line.fault("not TREC qrels, such as jim_pub 0 shot12_7 1")
        topic, _, shot, *_ = line.fields
        relevance = int(line.number(-1, "relevance") > 0)
        if judgements[topic].setdefault(shot, relevance) != relevance:
            raise line.fault(f"{shot!r} was judged otherwise on an earlier line")
    return dict(judgements)


def read_run(paths: Iterable[Path]) -> Run:
    """From TREC run files, which may each hold some of the topics."""
    run: dict[str, dict[str, float]] = defaultdict(dict)
    for line in (line for path in paths for line in read_lines(path)):
        if len(line.fields) != 6:
            raise line.fault("not a TREC run, such as jim_pub Q0 shot12_7 1 0.93 whowhere")
        topic, _, shot, *_ = line.fields
        if shot in run[topic]:
            raise line.fault(f"{shot!r} is ranked twice for the topic {topic!r}")
        run[topic][shot] = line.number(4, "score")
    return dict(run)
