"""Running a stage: the same function in a local worker and in a Celery one."""

import logging
import time
from collections import UserDict
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import count
from typing import Protocol, TypeVar, cast

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.indexing import drop_stray_pictures, index_video
from whowhere_core.archive.tables import Video
from whowhere_core.engine import Analysers, Pictures, QuickWork
from whowhere_core.errors import WhowhereError
from whowhere_core.evidence.document import Evidence, Findings, Stage
from whowhere_core.jobs import lifecycle
from whowhere_core.jobs.claims import Claim, claim_next, held_rows, release_expired
from whowhere_core.jobs.fingerprint import checked_source
from whowhere_core.jobs.heartbeat import ClaimLostError, Heartbeat
from whowhere_core.jobs.logs import working_on
from whowhere_core.jobs.tables import OPEN, Job, State
from whowhere_core.jobs.transport import OutageError, pack, transport, unpack
from whowhere_core.settings import Profile

T = TypeVar("T")
_PATIENCE_S = 900
_FATAL_CODES = (
    "model_unavailable",
    "device_unavailable",
    "extra_missing",
    "invalid_setting",
    "invalid_name_list",
)
"""Without this, a broken installation would index a whole archive with a stage missing."""

log = logging.getLogger(__name__)


class Services(Analysers, QuickWork, Protocol):
    pass


class _FindingsLostError(Exception):
    def __init__(self, stages: set[Stage]) -> None:
        self.stages = stages


def run_next(
    context: ArchiveContext,
    services: Callable[[Profile], Services],
    worker: str,
    stages: Collection[Stage] = tuple(Stage),
) -> bool:
    """Claim the most urgent work among `stages` and do it. False when there is none."""
    release_expired(context)
    claim = claim_next(context, worker, stages)
    if not claim:
        return False
    with working_on(claim.job_id), Heartbeat(context, claim) as heartbeat:
        log.info("Started %s", ", ".join(claim.stages))
        _Run(context, claim, heartbeat).run(services(claim.profile))
    transport(context).wake()
    return True


def _patiently(action: Callable[[], T]) -> T:
    """An hour's analysis is not thrown away because a server restarts."""
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        try:
            return action()
        except (OperationalError, OutageError) as error:
            if time.monotonic() > deadline:
                raise
            log.warning("Waiting for a server: %s", str(error).splitlines()[0])
            time.sleep(1)


def _explain(error: Exception) -> tuple[str, str]:
    if isinstance(error, WhowhereError):
        return error.code, str(error)
    log.error("A stage failed", exc_info=error)
    return "internal_error", f"{type(error).__name__}: {error}".replace("\0", "")[:500]


def _gather(claim: Claim, parts: dict[Stage, Findings], before: Evidence | None) -> Evidence:
    """This job's findings, over those that the video had."""
    evidence = Evidence.gather(dict.fromkeys(claim.failed) | parts)
    measured = evidence.video.model_dump(exclude_none=True) if evidence.video else {}
    fields: dict[str, object] = {}
    if before:
        fields = {key: value for part in parts.values() for key, value in part if value is not None}
        kept = [] if set(lifecycle.DECODING) <= parts.keys() else before.warnings
        missing = {*before.missing_stages, *claim.failed} - before.models.keys() - parts.keys()
        fields["models"] = before.models | evidence.models
        fields["warnings"] = list(dict.fromkeys([*kept, *evidence.warnings]))
        fields["missing_stages"] = [stage for stage in Stage if stage in missing]
    fields["video"] = claim.video.info.model_copy(update=measured | claim.video.given_info)
    return (before or evidence).model_copy(update=fields)


class _Counted(UserDict[str, bytes]):
    """The location stage's progress is the share of the keyframes that it has read."""

    def __init__(self, pictures: Pictures, total: int, heartbeat: Heartbeat) -> None:
        self.data = cast(dict[str, bytes], pictures)
        self._total, self._heartbeat, self._reads = total, heartbeat, count()

    def __getitem__(self, key: str) -> bytes:
        self._heartbeat.report(Stage.LOCATION, next(self._reads) / (self._total + 1))
        return self.data[key]


class _Run:
    def __init__(self, context: ArchiveContext, claim: Claim, heartbeat: Heartbeat) -> None:
        self._context = context
        self._claim = claim
        self._heartbeat = heartbeat
        self._transport = transport(context)
        self._pictures = context.files.pictures(claim.video.id)

    def run(self, services: Services) -> None:
        try:
            try:
                self._work(services)
            except ClaimLostError:
                raise
            except _FindingsLostError as lost:
                log.warning("The findings of %s were lost", ", ".join(sorted(lost.stages)))
                _patiently(partial(self._run_again, lost.stages))
            except Exception as error:  # noqa: BLE001
                outcomes = dict.fromkeys(self._claim.stages, error)
                self._finish(outcomes, hopeless=isinstance(error, WhowhereError))
        except ClaimLostError:
            log.info("Stopped: the job was cancelled, or is another worker's")
            _patiently(self._clear_up)

    def _work(self, services: Services) -> None:
        claim = self._claim
        if claim.stages == [Stage.CLUSTERING]:
            self._cluster(services)
        elif claim.stages == [Stage.LOCATION]:
            faces = self._collect({Stage.FACE} & set(claim.published)).get(Stage.FACE)
            faces = faces or self._context.files.evidence(claim.video.id)
            pictures = _Counted(self._pictures, len(faces.keyframes or ()), self._heartbeat)
            self._finish({Stage.LOCATION: services.locate(faces, pictures)})
        else:
            source = checked_source(self._context, claim.video)
            report = self._heartbeat.report
            self._finish(services.analyse(source, claim.stages, self._pictures, report))

    def _collect(self, stages: set[Stage]) -> dict[Stage, Findings]:
        found = _patiently(lambda: self._transport.collect(self._claim.job_id, stages))
        if lost := stages - found.keys():
            raise _FindingsLostError(lost)
        return {stage: unpack(packed) for stage, packed in found.items()}

    def _cluster(self, services: Services) -> None:
        context, claim = self._context, self._claim
        before = context.files.evidence(claim.video.id) if claim.video.indexed_at else None
        evidence = _gather(claim, self._collect(set(claim.published)), before)
        identification = services.resolve(evidence)

        def commit() -> None:
            with context.database.write() as session:
                job = self._job_if_held(session)
                video = session.get_one(Video, job.video_id)
                index_video(context, session, video, evidence, identification)
                self._end_stage(job, Stage.CLUSTERING, State.DONE)
                lifecycle.end_job(context, session, job, State.DONE)

        _patiently(commit)
        log.info("Indexed", extra={"video_id": claim.video.id, "seconds": self._heartbeat.seconds})

    def _finish(
        self, outcomes: Mapping[Stage, Findings | Exception], *, hopeless: bool = False
    ) -> None:
        """A fault in the file or the installation fails the job. Any other fails its stage."""
        self._heartbeat.report(self._claim.stages[0], 1)
        errors = {}
        for stage, outcome in outcomes.items():
            if isinstance(outcome, Findings):
                packed = pack(outcome)
                _patiently(partial(self._transport.publish, self._claim.job_id, stage, packed))
            else:
                errors[stage] = _explain(outcome)
        fatal = next((e for e in errors.values() if hopeless or e[0] in _FATAL_CODES), None)

        def commit() -> None:
            with self._context.database.write() as session:
                job = self._job_if_held(session)
                for stage in outcomes:
                    state = State.FAILED if stage in errors else State.DONE
                    self._end_stage(job, stage, state, *errors.get(stage, ()))
                if fatal:
                    lifecycle.end_job(self._context, session, job, State.FAILED, *fatal)
                else:
                    lifecycle.advance(self._context, session, job)

        _patiently(commit)
        log.info("Ended %s", ", ".join(outcomes), extra={"seconds": self._heartbeat.seconds})

    def _end_stage(self, job: Job, stage: Stage, state: State, *error: str) -> None:
        lifecycle.set_state(job.by_stage[stage], state, *error)
        job.by_stage[stage].seconds = self._heartbeat.seconds

    def _run_again(self, stages: set[Stage]) -> None:
        with self._context.database.write() as session:
            lifecycle.queue_stages(self._job_if_held(session), stages)

    def _job_if_held(self, session: Session) -> Job:
        if not held_rows(session, self._claim):
            raise ClaimLostError
        return session.get_one(Job, self._claim.job_id)

    def _clear_up(self) -> None:
        """This worker may have written files after the job's end cleared them away."""
        context, claim = self._context, self._claim
        with context.database.write() as session:
            latest = lifecycle.latest_job(session, claim.video.id)
            if latest and latest.state in OPEN:
                return
            self._transport.discard(claim.job_id)
            if video := session.get(Video, claim.video.id):
                drop_stray_pictures(context, video)
            else:
                context.files.video(claim.video.id).clear()
