"""The real library on a local pipeline. Its published weights are gated, so these are untrained."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.speech.sounds import chunks, conversation
from whowhere.demo.cast import COLLINS
from whowhere_core.models.files import ModelUnavailableError
from whowhere_core.settings import Profile
from whowhere_speech.service import SpeechService
from whowhere_speech.settings import SpeechSettings

CONFIG = """
pipeline:
  name: pyannote.audio.pipelines.SpeakerDiarization
  params:
    segmentation: $model/segmentation
    embedding: $model/embedding
    plda: $model/plda
    segmentation_step: 1.0
params:
  segmentation: {min_duration_off: 0.0}
  clustering: {threshold: 0.6, Fa: 0.07, Fb: 0.8}
"""


def write_pipeline(folder, *, hears_speech):
    """Laid out as the published one is. It hears one speaker always, or nobody ever."""
    from whowhere_speech.pyannote_pipeline import torch  # isort: skip
    from pyannote.audio.core.task import Problem, Resolution, Specifications
    from pyannote.audio.models.embedding import XVectorSincNet
    from pyannote.audio.models.segmentation import PyanNet

    def build(model, specifications):
        model.specifications = specifications
        model.build()
        return model

    torch.manual_seed(0)
    powerset = {"classes": list("abc"), "powerset_max_classes": 2, "permutation_invariant": True}
    segmentation = build(
        PyanNet(),
        Specifications(Problem.MONO_LABEL_CLASSIFICATION, Resolution.FRAME, 10, **powerset),
    )
    segmentation.classifier.bias.data[int(hears_speech)] = 50
    embedding = build(
        XVectorSincNet(dimension=128), Specifications(Problem.REPRESENTATION, Resolution.CHUNK, 5)
    )
    for name, model in {"segmentation": segmentation, "embedding": embedding}.items():
        checkpoint = {"state_dict": model.state_dict(), "pytorch-lightning_version": "2.6.0"}
        checkpoint["hyper_parameters"] = dict(model.hparams)
        model.on_save_checkpoint(checkpoint)
        (folder / name).mkdir()
        torch.save(checkpoint, folder / name / "pytorch_model.bin")
    (folder / "plda").mkdir()
    zeros, identity = np.zeros(128), np.eye(128)
    np.savez(folder / "plda/xvec_transform.npz", mean1=zeros, mean2=zeros, lda=identity)
    np.savez(folder / "plda/plda.npz", mu=zeros, tr=identity, psi=zeros + 1)
    (folder / "config.yaml").write_text(CONFIG)


def service(folder):
    settings = SpeechSettings(voices="pyannote", pyannote_pipeline=str(folder))
    return SpeechService(Profile.STANDARD, settings)


def python(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.extras
@pytest.mark.parametrize("seconds", [3, 83, 1990])
def test_its_turns_become_ours_and_end_with_the_sound(tmp_path, seconds):
    write_pipeline(tmp_path, hears_speech=True)

    findings = service(tmp_path).listen(chunks(conversation([COLLINS], [seconds])[0]))

    [turn] = findings.speech_turns
    assert turn.start_ms < 100
    assert 0 <= seconds * 1000 - turn.end_ms < 100
    assert len(findings.envelope.values) == seconds * 50


@pytest.mark.extras
def test_no_speech_gives_no_turns(tmp_path):
    write_pipeline(tmp_path, hears_speech=False)

    for sound in ([], [np.zeros(160, np.float32)], [np.zeros(50_000, np.float32)]):
        assert service(tmp_path).listen(sound).speech_turns == []


@pytest.mark.extras
def test_a_folder_without_a_pipeline_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(ModelUnavailableError, match="WHOWHERE_PYANNOTE_PIPELINE"):
        service(tmp_path)


@pytest.mark.extras
def test_its_telemetry_is_off():
    done = python(
        "import whowhere_speech.pyannote_pipeline;"
        "from pyannote.audio.telemetry.metrics import is_metrics_enabled;"
        "print(is_metrics_enabled())",
        PYANNOTE_METRICS_ENABLED="1",
    )

    assert done.stdout.strip() == "False"


def test_without_the_extra_the_error_names_it():
    done = python(
        "import sys; sys.modules['torch'] = None;"
        "from whowhere_speech.service import SpeechService; SpeechService(None)",
        WHOWHERE_VOICES="pyannote",
    )

    assert "comes with the `pyannote` extra" in done.stderr
