"""`whowhere index`: from paths and a manifest to searchable videos, with progress."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import click
from pydantic import ValidationError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from whowhere.archive import Archive
from whowhere_core.access.audit import audit_shell
from whowhere_core.ingest.manifest import Manifest
from whowhere_core.ingest.offering import FILE_FAULTS, Details, is_indexed, offer
from whowhere_core.ingest.tree import File, Walk
from whowhere_core.jobs.tables import State
from whowhere_core.media.container import SourceOfflineError

_BULK_FILES = 10
"""From this many on, an archive that fell back to the classic profile wants it confirmed."""

Offer = tuple[File, Details]


def gather(
    walk: Walk, paths: Sequence[str], manifest: Manifest | None, common: Mapping[str, object]
) -> list[Offer]:
    """A file comes twice if the manifest gives it two ids."""
    files = list(dict.fromkeys(file for path in paths for file in walk.files(path)))
    described: list[Offer] = []
    if manifest and paths:
        for entry, match in manifest.match(files):
            if match:
                described.append((match, entry.details))
            else:
                walk.faults.append(f"{entry.path}, on line {entry.line}, is not among the files.")
    elif manifest:
        for entry in manifest.entries:
            described += [(file, entry.details) for file in walk.files(manifest.location(entry))]
    known = {file for file, _ in described}
    offers = described + [(file, Details()) for file in files if file not in known]
    try:
        return [
            (file, Details.model_validate({**common, **details.model_dump(exclude_none=True)}))
            for file, details in offers
        ]
    except ValidationError as error:
        raise click.BadParameter(error.errors()[0]["msg"], param_hint="--collection") from error


class IndexRun:
    """Analysis starts with the first file, while the rest are still being queued."""

    def __init__(self, archive: Archive, offers: list[Offer]) -> None:
        self._archive = archive
        self._offers = offers
        self._counts: Counter[str] = Counter()
        self._locations: dict[str, str] = {}
        console = Console(stderr=True)
        self._bar = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=console,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
            disable=not console.is_terminal,
        )
        self._task = self._bar.add_task("Indexing", total=len(offers))

    def run(self, *, priority: int, wait: bool) -> bool:
        """Whether every file went well."""
        audit_shell(self._archive.context, "ingest", "whowhere index")
        with self._bar:
            job_ids = self._submit(priority)
            if not wait:
                for _ in job_ids:
                    self._count("queued")
            for job in self._archive.wait(job_ids):
                where = self._locations[job.id]
                if job.state != State.DONE:
                    self._fail(where, job.error or "Its job was cancelled.")
                    continue
                self._count("indexed")
                self._say(f"{job.video_id}  {where}")
                for stage, view in job.stages.items():
                    if view.error:
                        self._say(f"{where} lacks its {stage} stage: {view.error}", err=True)
        click.echo(", ".join(f"{count} {what}" for what, count in self._counts.items()) + ".")
        return not self._counts["failed"]

    def _submit(self, priority: int) -> Iterator[str]:
        context, bulk = self._archive.context, len(self._offers) >= _BULK_FILES
        for file, details in self._offers:
            if is_indexed(context, file, details):
                self._count("already known")
                continue
            try:
                submission = offer(context, file, details, priority=priority, bulk=bulk)
            except (*FILE_FAULTS, SourceOfflineError) as error:
                self._fail(file.location, str(error))
                continue
            if submission.state == State.DONE or submission.job_id in self._locations:
                self._count("already known")
            else:
                self._locations[submission.job_id] = file.location
                yield submission.job_id

    def _count(self, outcome: str) -> None:
        self._counts[outcome] += 1
        self._bar.advance(self._task)

    def _fail(self, location: str, why: str) -> None:
        self._count("failed")
        self._say(f"{location}: {why}", err=True)

    def _say(self, line: str, *, err: bool = False) -> None:
        """Rich takes over the standard streams under its bar, and `print` looks them up anew."""
        print(line, file=sys.stderr if err else sys.stdout, flush=True)
