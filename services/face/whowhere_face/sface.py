"""The SFace face embedder."""

from pathlib import Path

import numpy as np

from whowhere_core.models.catalogue import SFACE
from whowhere_core.models.files import fetch, prepared
from whowhere_core.models.session import Session
from whowhere_core.values import Floats, unit
from whowhere_face.portrait import Portrait


def _prepare(path: Path) -> bytes:
    from whowhere_core.models import graphs

    model = graphs.load_with_float_weights(path)
    graphs.prelu_as_convolutions(model)
    graphs.free_sizes([*model.graph.input, *model.graph.output], 0)
    return bytes(model.SerializeToString())


class SFace:
    def __init__(self) -> None:
        self._session = Session(prepared(fetch(SFACE), "sface-2", _prepare))

    def embed(self, portraits: list[Portrait]) -> Floats:
        """One unit vector each."""
        faces_rgb = np.stack([portrait.aligned_bgr for portrait in portraits])[..., ::-1]
        batch = np.ascontiguousarray(faces_rgb.transpose(0, 3, 1, 2), np.float32)
        return unit(self._session.run(batch)[0])
