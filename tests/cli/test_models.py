from dataclasses import replace

import onnxruntime
import pytest
from click.testing import CliRunner

from tests.support import require
from whowhere.cli import main
from whowhere_core.models.catalogue import SEGMENTATION, YUNET
from whowhere_core.models.files import ModelUnavailableError, fetch, sha256_of
from whowhere_core.models.session import DeviceUnavailableError, Session


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    require(SEGMENTATION)
    monkeypatch.setenv("WHOWHERE_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("WHOWHERE_MODELS_DIR", str(tmp_path / "mine"))
    return tmp_path


def test_a_model_is_downloaded_checked_and_listed(empty_cache):
    assert sha256_of(fetch(SEGMENTATION)) == SEGMENTATION.sha256

    listing = CliRunner().invoke(main, ["models"]).stdout

    assert f"verified: {empty_cache / 'models' / SEGMENTATION.filename}" in listing
    assert f"not here yet: {YUNET.filename}" in listing


def test_a_download_with_the_wrong_hash_is_not_kept(empty_cache):
    with pytest.raises(ModelUnavailableError, match=r"wrong hash.*WHOWHERE_MODELS_DIR"):
        fetch(replace(SEGMENTATION, sha256="0" * 64))

    assert not list(empty_cache.rglob("*.onnx"))


def test_the_users_own_folder_comes_first_and_is_trusted(empty_cache):
    (empty_cache / "mine").mkdir()
    (empty_cache / "mine" / SEGMENTATION.filename).write_text("their own export")

    assert fetch(SEGMENTATION).read_text() == "their own export"


@pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is here"
)
def test_asking_for_cuda_without_it_is_an_error(monkeypatch):
    require(SEGMENTATION)
    monkeypatch.setenv("WHOWHERE_DEVICE", "cuda")

    with pytest.raises(DeviceUnavailableError, match="onnxruntime-gpu"):
        Session(fetch(SEGMENTATION))
