"""Loading a speech model in the form that suits the device."""

from pathlib import Path

from whowhere_core.models.catalogue import Model
from whowhere_core.models.files import fetch, prepared
from whowhere_core.models.session import Session


def load(model: Model) -> Session:
    def session(*, quantise: bool) -> Session:
        def build(source: Path) -> bytes:
            from whowhere_speech.graphs import (
                rewritten,  # Importing onnx is slow, and rarely needed.
            )

            return rewritten(source, quantise=quantise)

        return Session(prepared(fetch(model), f"speech-{'int8' if quantise else 'float'}-1", build))

    # CUDA has none of the 8-bit operators.
    quick = session(quantise=True)
    return session(quantise=False) if quick.on_gpu else quick
