"""Probing in another process, so that a file which crashes the decoder fails alone."""

from whowhere_core.jobs.child import Parent
from whowhere_core.jobs.decoders import Decoders, answer_forever
from whowhere_core.video import Source, VideoInfo

_probers = Decoders(__name__, 4)
start_prober = _probers.start


def probe_safely(source: Source) -> VideoInfo:
    info: VideoInfo = _probers.ask(source)
    return info


if __name__ == "__main__":
    parent = Parent()
    from whowhere_core.media.probe import probe

    answer_forever(parent, probe)
