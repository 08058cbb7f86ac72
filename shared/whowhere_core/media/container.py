"""Opening a file safely, and choosing its streams."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition

from whowhere_core.errors import ConflictError, InvalidInputError, LimitError
from whowhere_core.extras import import_extra
from whowhere_core.media.gpu import accelerator, refuse_if_required
from whowhere_core.media.programmes import list_programmes
from whowhere_core.video import Source

MAX_BYTES = 200 * 10**9
MAX_HOURS = 24
MAX_PIXELS = 8192 * 4352

# Without the list, a text file named x.mp4 opens as a playlist and reads other files.
_OPTIONS = {
    "format_whitelist": "mov,matroska,mpegts,mpeg,mxf,avi,flv,asf,ogg,dv,gxf",
    "protocol_whitelist": "none",
}


class UnreadableVideoError(InvalidInputError):
    code = "unreadable_video"


class TruncatedVideoError(UnreadableVideoError):
    code = "truncated_video"

    @classmethod
    def of(cls, source: Source) -> "TruncatedVideoError":
        return cls(
            f"{source.filename} is truncated: it ends before the length that it declares, so "
            "copy it again, or rewrap what is left with `ffmpeg -c copy`."
        )


class ProgrammeChoiceError(InvalidInputError):
    code = "choose_program"


class SourceOfflineError(ConflictError):
    """A state of one video, such as a tape taken off line, and no fault in the server."""

    code = "source_offline"

    @classmethod
    def of(cls, source: Source, error: OSError) -> "SourceOfflineError":
        reason = error.strerror or "it was not found, or access was refused"
        return cls(f"{source.filename} cannot be read: {reason}.")


@dataclass(frozen=True, slots=True)
class Media:
    source: Source
    container: InputContainer
    size_bytes: int
    picture: av.VideoStream
    sound_tracks: list[av.AudioStream]

    @property
    def clock_may_jump(self) -> bool:
        return Flags.ts_discont in Flags(self.container.format.flags)

    @property
    def declared_ms(self) -> int | None:
        """The length in the header. A broadcast stream has none that can be believed."""
        if self.clock_may_jump or not self.container.duration:
            return None
        return self.container.duration // 1000

    def tag(self, name: str) -> str | None:
        """MXF keeps tags on the container, QuickTime on a stream, and Matroska in capitals."""
        holders = [self.container.metadata, *(stream.metadata for stream in self.container.streams)]
        values = (value for tags in holders for key, value in tags.items() if key.lower() == name)
        return next(filter(None, values), None)


def check_length(source: Source, length_ms: int) -> None:
    if length_ms > MAX_HOURS * 3_600_000:
        raise LimitError(f"{source.filename} is longer than the limit of {MAX_HOURS} hours.")


@contextmanager
def open_media(source: Source, *, allow_gpu: bool = True) -> Iterator[Media]:
    """Every read of a video starts here. Starting a GPU pays only for a pass over the picture."""
    name = source.filename
    with ExitStack() as stack:
        file = stack.enter_context(open_file(source))
        size_bytes = file.seek(0, 2)
        if not size_bytes:
            raise UnreadableVideoError(f"{name} is empty.")
        if size_bytes > MAX_BYTES:
            raise LimitError(f"{name} is larger than the limit of {MAX_BYTES // 10**9} GB.")

        def opened(hwaccel: HWAccel | None, file: BinaryIO) -> Media:
            container = stack.enter_context(_open_container(file, hwaccel))
            return Media(source, container, size_bytes, *_choose_streams(source, container))

        try:
            media = opened(None, file)
        except (av.FFmpegError, OSError) as error:
            raise UnreadableVideoError(
                f"{name} is not a video file, or is truncated or damaged so that it cannot open."
            ) from error
        _check(media)
        # PyAV takes an accelerator only on opening. Opening twice tells its faults from a file's.
        if allow_gpu and (hwaccel := accelerator(media.picture.codec_context.codec)):
            try:
                media = opened(hwaccel, stack.enter_context(open_file(source)))
            except av.FFmpegError:
                refuse_if_required()
        yield media


def _open_container(file: BinaryIO, hwaccel: HWAccel | None) -> InputContainer:
    file.seek(0)
    return av.open(
        file,
        "r",
        container_options=_OPTIONS,
        metadata_errors="replace",
        buffer_size=2**18,
        hwaccel=hwaccel,
    )


def open_file(source: Source, *, read_ahead: bool = True) -> BinaryIO:
    """The source's bytes. Reading ahead suits a pass over a remote file, and not a few samples."""
    try:
        if source.location.startswith("s3://"):
            return _open_in_bucket(source.location, read_ahead)
        return Path(source.location).open("rb")
    except OSError as error:
        raise SourceOfflineError.of(source, error) from error


def _open_in_bucket(address: str, read_ahead: bool) -> BinaryIO:
    bucket = import_extra("s3fs", "s3").S3FileSystem()
    try:
        file: BinaryIO = bucket.open(address, cache_type="readahead" if read_ahead else "none")
    except import_extra("botocore.exceptions", "s3").BotoCoreError as error:
        raise OSError(errno.EIO, "S3 is out of reach, or there are no credentials") from error
    return file


def _choose_streams(
    source: Source, container: InputContainer
) -> tuple[av.VideoStream, list[av.AudioStream]]:
    pictures = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    sounds = list(container.streams.audio)
    if container.format.name == "mpegts" and (len(pictures) > 1 or source.program is not None):
        wanted = _programme_streams(source, {stream.id for stream in pictures})
        pictures = [stream for stream in pictures if stream.id in wanted]
        sounds = [stream for stream in sounds if stream.id in wanted]
    elif source.program is not None:
        raise ProgrammeChoiceError(f"{source.filename} has no programmes to choose from.")
    if not pictures:
        raise UnreadableVideoError(f"{source.filename} is not a video: it has no picture.")
    decodable = [stream for stream in pictures if stream.codec_context is not None]
    if not decodable:
        raise UnreadableVideoError(f"{source.filename} has a picture in an unsupported codec.")
    return max(decodable, key=_pixels), sounds


def _programme_streams(source: Source, picture_ids: set[int]) -> set[int]:
    with open_file(source) as file:
        programmes = {n: ids for n, ids in list_programmes(file).items() if ids & picture_ids}
    if source.program is None and len(programmes) <= 1:
        return next(iter(programmes.values()), picture_ids)
    if source.program not in programmes:
        numbers = ", ".join(map(str, sorted(programmes)))
        raise ProgrammeChoiceError(
            f"{source.filename} holds the programmes {numbers}: choose one with `program`."
        )
    return programmes[source.program]


def _pixels(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def _check(media: Media) -> None:
    source = media.source
    if _pixels(media.picture) > MAX_PIXELS:
        raise LimitError(f"{source.filename} has a picture larger than the limit of 8K.")
    check_length(source, media.declared_ms or 0)
    index = media.picture.index_entries
    last = index[len(index) - 1] if len(index) else None
    if last is not None and last.pos + last.size > media.size_bytes:
        raise TruncatedVideoError.of(source)
    count = len(media.sound_tracks)
    for number in source.audio_tracks or ():
        if not 1 <= number <= count:
            raise InvalidInputError(
                f"{source.filename} has no sound track {number}: it has {count}."
            )
        if media.sound_tracks[number - 1].codec_context is None:
            raise InvalidInputError(
                f"{source.filename} has sound track {number} in an unsupported codec."
            )
