"""Decoding on an NVIDIA card (NVDEC)."""

import ctypes
import sys
from functools import cache

import av
from av.codec.hwaccel import HWAccel, HWDeviceType

from whowhere_core.errors import UnavailableError
from whowhere_core.settings import Settings


class DecoderUnavailableError(UnavailableError):
    code = "device_unavailable"


def accelerator(codec: av.Codec) -> HWAccel | None:
    """None where software should decode."""
    device = Settings().device
    if device == "cpu":
        return None
    if not has_nvdec():
        refuse_if_required()
        return None
    if all(config.device_type != HWDeviceType.cuda for config in codec.hardware_configs):
        return None
    # A card may know a codec and lack one of its profiles, such as 4:2:2.
    return HWAccel("cuda", allow_software_fallback=True)


def refuse_if_required() -> None:
    if Settings().device == "cuda":
        raise DecoderUnavailableError(
            "WHOWHERE_DEVICE is cuda, but the GPU cannot decode video. Check the NVIDIA driver "
            "(a container needs its `video` capability) and the card's free memory, or set it to "
            "auto or cpu."
        )


@cache
def has_nvdec() -> bool:
    try:
        # Without this library CUDA still starts, and FFmpeg falls back to software unseen.
        ctypes.CDLL("nvcuvid.dll" if sys.platform == "win32" else "libnvcuvid.so.1")
        HWAccel("cuda").create(av.Codec("h264"))
    except (OSError, ValueError, NotImplementedError, av.FFmpegError):
        return False
    return True
