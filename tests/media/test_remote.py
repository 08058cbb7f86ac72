import socket
from importlib.util import find_spec

import pytest

from tests.support import unavailable
from whowhere_core.media.container import SourceOfflineError
from whowhere_core.media.probe import probe
from whowhere_core.video import Source


def test_a_bucket_that_is_out_of_reach_is_offline_not_bad(monkeypatch):
    if not find_spec("s3fs"):
        unavailable("s3fs is not installed")
    from s3fs import S3FileSystem

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_MAX_ATTEMPTS"):
            monkeypatch.setenv(name, "1")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        S3FileSystem.clear_instance_cache()
        try:
            with pytest.raises(SourceOfflineError, match=r"a\.mxf cannot be read: S3 is out"):
                probe(Source(location="s3://media/a.mxf", filename="a.mxf"))
        finally:
            S3FileSystem.clear_instance_cache()
