"""One decode feeds every picture analyser, each on its own thread, with the sound beside them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Queue
from threading import Event

from whowhere_core.engine import Progress
from whowhere_core.evidence.document import Findings, Stage
from whowhere_core.media.container import open_media
from whowhere_core.media.decode import PictureReader
from whowhere_core.media.frame import Frame, FrameConsumer
from whowhere_core.media.sound import SAMPLE_RATE, choose_tracks, read_sound
from whowhere_core.values import Floats
from whowhere_core.video import Source, VideoInfo

Watcher = Callable[[], FrameConsumer]
Listener = Callable[[Iterable[Floats]], Findings]

# Frames are handed over in batches, because waking a thread costs more than most frames do.
_BATCH_PIXELS = 12 * 1280 * 720
_BATCHES_WAITING = 4

_Feed = Queue[list[Frame] | int]
"""Batches of frames, and last the video's end: 0 if the decode was abandoned."""


def run_passes(
    source: Source,
    video: VideoInfo,
    watchers: Mapping[Stage, Watcher],
    listener: Listener | None,
    progress: Progress,
) -> dict[Stage, Findings | Exception]:
    """A stage's own failure is returned. One of the file, or from `progress`, is raised."""
    feeds = {stage: _Feed(_BATCHES_WAITING) for stage in watchers}
    hearing = _Hearing(source, video, progress)
    with ThreadPoolExecutor(len(watchers) + 1) as pool:
        running = {stage: pool.submit(_watch, watchers[stage], feeds[stage]) for stage in watchers}
        if listener:
            running[Stage.SPEECH] = pool.submit(hearing.run, listener)
        try:
            seen = _decode(source, video, feeds, progress) if feeds else Findings(video=video)
            outcomes = {stage: _outcome(future, seen) for stage, future in running.items()}
        finally:
            hearing.abandoned.set()
    if hearing.interruption:
        raise hearing.interruption
    for stage in outcomes:
        progress(stage, 1)
    return outcomes


def _decode(
    source: Source, video: VideoInfo, feeds: Mapping[Stage, _Feed], progress: Progress
) -> Findings:
    end_ms = 0
    try:
        with open_media(source) as media:
            reader = PictureReader(media)
            for batch in _batches(reader):
                for stage, feed in feeds.items():
                    feed.put(batch)
                    progress(stage, min(0.99, reader.fraction_read))
            end_ms = reader.end_ms
            video = video.model_copy(update={"duration_ms": end_ms})
            return Findings(video=video, warnings=reader.warnings)
    finally:
        for feed in feeds.values():
            feed.put(end_ms)


def _batches(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    batch: list[Frame] = []
    for frame in frames:
        batch.append(frame)
        if len(batch) * frame.luma.size >= _BATCH_PIXELS:
            yield batch
            batch = []
    yield batch


def _watch(watcher: Watcher, feed: _Feed) -> Findings:
    item: list[Frame] | int = []
    try:
        consumer = watcher()
        while isinstance(item := feed.get(), list):
            for frame in item:
                consumer.see(frame)
        return consumer.finish(item) if item else Findings()
    finally:
        while isinstance(item, list):  # A failed analyser must not block the others' frames.
            item = feed.get()


class _Hearing:
    def __init__(self, source: Source, video: VideoInfo, progress: Progress) -> None:
        self._source, self._duration_ms, self._progress = source, video.duration_ms, progress
        self.abandoned = Event()
        self.interruption: BaseException | None = None

    def run(self, listener: Listener) -> Findings:
        warnings: list[str] = []
        tracks = choose_tracks(self._source, warnings.append)
        sound = self._reported(read_sound(self._source, tracks, warnings.append))
        found = listener(sound) if tracks else Findings()
        heard = VideoInfo(audio_tracks=[track.number for track in tracks])
        return found.model_copy(update={"video": heard, "warnings": warnings + found.warnings})

    def _reported(self, chunks: Iterable[Floats]) -> Iterator[Floats]:
        heard_ms = 0.0
        for chunk in chunks:
            if self.abandoned.is_set():
                return
            yield chunk
            heard_ms += len(chunk) * 1000 / SAMPLE_RATE
            try:
                self._progress(Stage.SPEECH, min(0.99, heard_ms / (self._duration_ms or 1)))
            except BaseException as interruption:
                self.interruption = interruption
                raise


def _outcome(running: Future[Findings], seen: Findings) -> Findings | Exception:
    if isinstance(failure := running.exception(), Exception):
        return failure
    found = running.result()
    video = seen.video
    if video and found.video:
        video = video.model_copy(update={"audio_tracks": found.video.audio_tracks})
    return found.model_copy(update={"video": video, "warnings": seen.warnings + found.warnings})
