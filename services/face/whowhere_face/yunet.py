"""The YuNet face detector."""

from pathlib import Path

import cv2
import numpy as np

from whowhere_core.media.frame import Frame
from whowhere_core.models.catalogue import YUNET
from whowhere_core.models.files import fetch, prepared
from whowhere_core.models.session import Session
from whowhere_core.values import Box
from whowhere_face.detection import Detection

_STRIDES = (8, 16, 32)
_LOWEST_SCORE = 0.5


def _prepare(path: Path) -> bytes:
    from whowhere_core.models.graphs import free_sizes, load_with_float_weights

    model = load_with_float_weights(path)
    free_sizes(list(model.graph.input), 2, 3)
    free_sizes(list(model.graph.output), 1)
    return bytes(model.SerializeToString())


class YuNet:
    def __init__(self) -> None:
        self._session = Session(prepared(fetch(YUNET), "yunet-1", _prepare))

    def detect(self, frame: Frame, longest_side: int) -> list[Detection]:
        width, height = size = frame.fitted(longest_side)
        padded_width, padded_height = (-(-side // 32) * 32 for side in size)
        batch = np.zeros((1, 3, padded_height, padded_width), np.float32)
        for channel, plane in zip(batch[0], cv2.split(frame.bgr(size)), strict=True):
            channel[:height, :width] = plane
        outputs = [output[0] for output in self._session.run(batch)]
        scores, boxes, landmarks = [], [], []
        for level, stride in enumerate(_STRIDES):
            is_face, is_object, offsets, points = outputs[level::3]
            score = np.sqrt(is_face[:, 0] * is_object[:, 0])
            if len(cells := np.flatnonzero(score > _LOWEST_SCORE)):
                origin = np.column_stack(np.divmod(cells, padded_width // stride)[::-1])
                extent = np.exp(offsets[cells, 2:]) * stride
                corner = (origin + offsets[cells, :2]) * stride - extent / 2
                scores += score[cells].tolist()
                boxes += np.hstack([corner, extent]).tolist()
                landmarks += list(
                    (points[cells].reshape(-1, 5, 2) + origin[:, None]) * stride / size
                )
        found = []
        for index in cv2.dnn.NMSBoxes(boxes, scores, _LOWEST_SCORE, 0.3):
            x, y, w, h = boxes[index]
            box = Box(x / width, y / height, (x + w) / width, (y + h) / height)
            found.append(Detection(box, scores[index], landmarks[index].astype(np.float32)))
        return found
