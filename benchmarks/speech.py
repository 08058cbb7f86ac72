"""Each speech method's CPU time, beside that of decoding the same sound.

    python -m benchmarks.speech VIDEO...
    python -m benchmarks.speech VIDEO... --hours 24 --method loudness+gmm

With `--hours` the sound is looped, to show how time and memory grow.
"""

import argparse
import resource
import time
from itertools import cycle, islice

from whowhere_core.media.sound import SAMPLE_RATE, choose_tracks, read_sound
from whowhere_core.settings import Profile
from whowhere_core.video import Source
from whowhere_speech.service import SpeechService
from whowhere_speech.settings import SpeechSettings

METHODS = ["loudness+gmm", "model+gmm", "model+campplus"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("videos", nargs="+", type=Source.of)
    parser.add_argument("--hours", type=float)
    parser.add_argument("--method", choices=METHODS)
    arguments = parser.parse_args()

    started = time.process_time()
    sounds = [list(read_sound(source, choose_tracks(source))) for source in arguments.videos]
    chunks = [chunk for sound in sounds for chunk in sound]
    seconds = sum(map(len, chunks)) / SAMPLE_RATE
    decoding = (time.process_time() - started) / seconds
    if arguments.hours:
        count = round(len(chunks) * arguments.hours * 3600 / seconds)
        sounds, seconds = [list(islice(cycle(chunks), count))], arguments.hours * 3600

    for method in [arguments.method] if arguments.method else METHODS:
        detector, voices = method.split("+")
        settings = SpeechSettings(speech_detector=detector, voices=voices)
        service = SpeechService(Profile.STANDARD, settings)
        started = time.process_time()
        turns = sum(len(service.listen(sound).speech_turns) for sound in sounds)
        spent = (time.process_time() - started) / seconds
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{method:15} {spent * 3600:5.1f} CPU-s an hour, {spent / decoding:4.1f} × decoding, "
            f"{turns} turns, peak so far {peak_mb:.0f} MB"
        )


if __name__ == "__main__":
    main()
