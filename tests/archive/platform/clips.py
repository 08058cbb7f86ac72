import itertools

from whowhere.demo.cast import COLLINS
from whowhere.demo.composer import compose
from whowhere.demo.scenes import Scene


def endless_clips(folder):
    """Files with different bytes, each the same 2.4 seconds of Collins with her caption."""
    scene = Scene(2.4, [COLLINS], speaker=COLLINS, caption=COLLINS)
    video = compose(folder / "clip.mp4", [scene]).path.read_bytes()
    for number in itertools.count():
        path = folder / f"clip-{number}.mp4"
        path.write_bytes(video + b"\0\0\0\x0cfree" + number.to_bytes(4))  # MP4's padding box.
        yield path
