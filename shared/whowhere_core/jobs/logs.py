"""Logs as lines of JSON that carry the job's id, or as plain lines on a terminal."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_job_id: ContextVar[str | None] = ContextVar("job_id", default=None)
_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


@contextmanager
def working_on(job_id: str) -> Iterator[None]:
    token = _job_id.set(job_id)
    try:
        yield
    finally:
        _job_id.reset(token)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        extra = {"job_id": _job_id.get()} | vars(record)
        fields = {k: v for k, v in extra.items() if k not in _BUILT_IN and v is not None}
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        if sys.stderr.isatty():
            pairs = "".join(f" {name}={value}" for name, value in fields.items())
            return f"{time[11:19]} {super().format(record)}{pairs}"
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        line = {"time": time, "level": record.levelname.lower(), "logger": record.name}
        return json.dumps(line | {"message": record.getMessage()} | fields, default=str)


def configure_logging(level: int = logging.INFO) -> None:
    """The level is whowhere's own. Libraries log only warnings: their other lines quote names."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("whowhere", "whowhere_core", "whowhere_gateway"):
        logging.getLogger(package).setLevel(level)
