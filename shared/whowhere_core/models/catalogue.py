"""Every model that whowhere downloads: its source, hash and licence."""

from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass(frozen=True, slots=True)
class Model:
    title: str
    repository: str
    """On the Hugging Face hub."""
    hub_path: str
    sha256: str
    licence: str
    saved_as: str | None = None
    """Given where the hub's name for the file, such as `model.onnx`, says too little."""

    @property
    def filename(self) -> str:
        """Its name in a user's models folder."""
        return self.saved_as or PurePosixPath(self.hub_path).name


YUNET = Model(
    "YuNet face detector",
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    "MIT",
)
SFACE = Model(
    "SFace face embedder",
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "Apache-2.0",
)
SEGMENTATION = Model(
    "pyannote speech segmentation 3.0",
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
    "MIT",
    saved_as="pyannote-segmentation-3.0.onnx",
)
CAMPLUS = Model(
    "CAM++ voice embedder",
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
    "Apache-2.0",
)
DINOV2 = Model(
    "DINOv2-small place descriptor",
    "facebook/dinov2-small",
    "model.safetensors",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    "Apache-2.0",
    saved_as="dinov2-small.safetensors",
)

MODELS = (YUNET, SFACE, CAMPLUS, SEGMENTATION, DINOV2)
