"""The one place where inference sessions are made."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from whowhere_core.errors import UnavailableError
from whowhere_core.settings import Settings
from whowhere_core.values import Floats

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, when the library loads.

import onnxruntime

_CUDA = "CUDAExecutionProvider"


class DeviceUnavailableError(UnavailableError):
    code = "device_unavailable"


class Session:
    """A loaded ONNX model. It may be called from several threads."""

    def __init__(self, path: Path) -> None:
        device = Settings().device
        options = onnxruntime.SessionOptions()
        # The stages already run side by side, and idle pools that spin would starve them.
        options.intra_op_num_threads = max(1, min(4, (os.cpu_count() or 1) // 3))
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        providers = ["CPUExecutionProvider"]
        if device != "cpu" and _CUDA in onnxruntime.get_available_providers():
            providers.insert(0, _CUDA)
        self._session = onnxruntime.InferenceSession(path, options, providers)
        self._input_names = [tensor.name for tensor in self._session.get_inputs()]
        self.on_gpu = _CUDA in self._session.get_providers()
        if device == "cuda" and not self.on_gpu:
            raise DeviceUnavailableError(
                "WHOWHERE_DEVICE is cuda, but CUDA cannot be used. Install onnxruntime-gpu in "
                "place of onnxruntime and check the NVIDIA driver, or set it to cpu."
            )

    @property
    def metadata(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def run(self, *inputs: NDArray[Any]) -> list[Floats]:
        """Inputs and outputs are in the graph's own order."""
        return list(self._session.run(None, dict(zip(self._input_names, inputs, strict=True))))
