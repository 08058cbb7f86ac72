"""pyannote.audio's own pipeline, on PyTorch, in place of ours."""

import os
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePath
from typing import Any

import numpy as np

from whowhere_core.media.sound import SAMPLE_RATE
from whowhere_core.models.files import ModelUnavailableError
from whowhere_core.models.session import DeviceUnavailableError
from whowhere_core.settings import Settings
from whowhere_core.values import unit
from whowhere_speech.gaussians import Doubles
from whowhere_speech.spectra import FRAME_MS, FRAME_SAMPLES, Block
from whowhere_speech.turns import Section, Stretch

os.environ["PYANNOTE_METRICS_ENABLED"] = "0"  # Or it reports each file's length to its makers.

with warnings.catch_warnings(action="ignore"):  # It warns without FFmpeg; we give it samples.
    import torch
    from pyannote.audio import Pipeline
    from pyannote.audio.pipelines import SpeakerDiarization

_SECTION_BLOCKS = 30
"""About half an hour: the pipeline holds all that it is given, and clusters in quadratic time."""
_SAME_VOICE_COSINE = 0.6


class PyannoteDiarizer:
    def __init__(self, pipeline: str) -> None:
        """`pipeline` is a name on the hub, or a folder that holds a `config.yaml`."""
        self._pipeline = _load(pipeline).to(_device())
        self.tag = f"pyannote.audio:{PurePath(pipeline).name}/1"

    def sections(self, blocks: Iterable[Block]) -> Iterator[Section]:
        sounds = ((block.start, block.sound) for block in blocks)
        while section := list(islice(sounds, _SECTION_BLOCKS)):
            waveform = torch.from_numpy(np.concatenate([sound for _, sound in section]))
            output = self._pipeline({"waveform": waveform[None], "sample_rate": SAMPLE_RATE})
            yield _section(output, start=section[0][0], frames=len(waveform) // FRAME_SAMPLES)

    def affinity(self, one: Doubles, others: Doubles) -> Doubles:
        cosines = unit(others.astype(np.float32)) @ unit(one.astype(np.float32))
        return np.asarray(cosines - _SAME_VOICE_COSINE, float)


def _section(output: Any, *, start: int, frames: int) -> Section:
    labels = output.speaker_diarization.labels()
    stretches = []
    for segment, _, label in output.speaker_diarization.itertracks(yield_label=True):
        # Its last window is padded, and a turn may run on into the padding.
        first, last = (min(frames, max(0, round(at * 1000 / FRAME_MS))) for at in segment)
        if last > first:
            stretches.append(Stretch(start + first, start + last, labels.index(label)))
    heard = {stretch.speaker for stretch in stretches}
    centres = np.nan_to_num(output.speaker_embeddings)
    return Section(stretches, {n: centres[n].astype(float) for n in heard if centres[n].any()})


def _load(name: str) -> Any:
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    try:
        pipeline = Pipeline.from_pretrained(name)
    except (EntryNotFoundError, HfHubHTTPError, OSError, ValueError) as error:
        raise ModelUnavailableError(
            f"The pyannote pipeline {name} cannot be loaded. Accept its terms on Hugging Face and "
            "set HF_TOKEN, or set WHOWHERE_PYANNOTE_PIPELINE to a folder that holds a copy."
        ) from error
    if not isinstance(pipeline, SpeakerDiarization):
        raise ModelUnavailableError(f"{name} is not a diarization pipeline that runs locally.")
    pipeline.legacy = False  # The older form of its output has no embeddings.
    return pipeline


def _device() -> Any:
    wanted = Settings().device
    if wanted == "cuda" and not torch.cuda.is_available():
        raise DeviceUnavailableError(
            "WHOWHERE_DEVICE is cuda, but PyTorch cannot use CUDA. Install its CUDA build and "
            "check the NVIDIA driver, or set it to cpu."
        )
    return torch.device("cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu")
