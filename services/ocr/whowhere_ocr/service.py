"""The OCR stage: the text on screen, and the names in it."""

from whowhere_core.evidence.document import Findings
from whowhere_core.media.frame import Frame, FrameConsumer
from whowhere_core.namelist import load_name_list
from whowhere_core.settings import Profile
from whowhere_ocr.captions import find_captions
from whowhere_ocr.lines import LineTracker
from whowhere_ocr.paddle import LineDetector, LineReader


class OcrService:
    """It is the same in every profile, and downloads nothing."""

    def __init__(self, profile: Profile) -> None:
        self.tag = "pp-ocrv6-small/1"
        self._detector = LineDetector()
        self._readers = [LineReader().read]

    def watch(self) -> FrameConsumer:
        return _CaptionWatcher(LineTracker(self._detector, self._readers))


class _CaptionWatcher:
    def __init__(self, tracker: LineTracker) -> None:
        self._tracker = tracker

    def see(self, frame: Frame) -> None:
        self._tracker.see(frame)

    def finish(self, end_ms: int) -> Findings:
        lines = self._tracker.finish(end_ms)
        return Findings(texts=lines, captions=find_captions(lines, load_name_list()))
