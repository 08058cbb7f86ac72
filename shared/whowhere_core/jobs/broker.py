"""Distributed mode's Redis: Celery queues, and a stream of findings for each job.

A message names no job. It only tells a worker to look in SQL for the most urgent one, so a message
that is lost, late or delivered twice does no harm, and priority needs nothing of the broker.
"""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

from celery import Celery
from kombu.exceptions import OperationalError as BrokerError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry
from sqlalchemy.exc import OperationalError

from whowhere_core.archive.context import ArchiveContext
from whowhere_core.archive.settings import ArchiveSettings
from whowhere_core.evidence.document import Stage
from whowhere_core.jobs.claims import count_ready
from whowhere_core.jobs.transport import OutageError

STAGE_TASK = "whowhere.run_stage"
_MESSAGES_AHEAD = 32
_STREAM_LIFE_S = 7 * 24 * 3600
_SOCKET = {"socket_connect_timeout": 2, "socket_timeout": 10}

log = logging.getLogger(__name__)


def celery_app(settings: ArchiveSettings) -> Celery:
    assert settings.redis_url
    app = Celery("whowhere", broker=settings.redis_url.get_secret_value(), set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        task_acks_late=True,
        task_reject_on_worker_lost=True,  # It cannot loop: SQL counts the attempts.
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"visibility_timeout": settings.lease_s, **_SOCKET},
    )
    return app


@contextmanager
def reaching_redis() -> Iterator[None]:
    try:
        yield
    except (RedisError, BrokerError) as error:
        raise OutageError("Redis cannot be used now. Accepted jobs wait for it.") from error


class RedisTransport:
    def __init__(self, context: ArchiveContext) -> None:
        assert context.settings.redis_url
        self._context = context
        self.celery = celery_app(context.settings)
        url = context.settings.redis_url.get_secret_value()
        self.redis = Redis.from_url(url, retry=Retry(NoBackoff(), 1), **_SOCKET)

    def publish(self, job_id: str, stage: Stage, findings: bytes) -> None:
        with reaching_redis(), self.redis.pipeline() as together:
            together.xadd(_stream(job_id), {stage.value: findings}, maxlen=64)
            together.expire(_stream(job_id), _STREAM_LIFE_S)
            together.execute()

    def collect(self, job_id: str, stages: Collection[Stage]) -> dict[Stage, bytes]:
        with reaching_redis():
            entries = cast(list[Any], self.redis.xrange(_stream(job_id)))
        latest = {Stage(k.decode()): value for _, entry in entries for k, value in entry.items()}
        return {stage: latest[stage] for stage in stages if stage in latest}

    def discard(self, job_id: str) -> None:
        with suppress(RedisError):  # The stream expires.
            self.redis.delete(_stream(job_id))

    def wake(self) -> None:
        try:
            with reaching_redis():
                for stage, count in count_ready(self._context, _MESSAGES_AHEAD).items():
                    for _ in range(count and count - self.redis.llen(stage.value)):
                        self.celery.send_task(STAGE_TASK, queue=stage.value)
        except (OutageError, OperationalError):
            log.warning("Workers cannot be told of their work now, and will be told later")

    def check(self) -> None:
        with reaching_redis():
            self.redis.ping()


def _stream(job_id: str) -> str:
    return f"whowhere:evidence:{job_id}"
