"""The OCR stage: the text on screen, and the names in it."""

from whowhere_core.evidence.document import Findings
from whowhere_core.media.frame import Frame, FrameConsumer
from whowhere_core.namelist import load_name_list
from whowhere_core.settings import Profile
from whowhere_ocr.captions import find_captions
from whowhere_ocr.lexicon import load_lexicon
from whowhere_ocr.lines import LineTracker, Reader
from whowhere_ocr.paddle import LineDetector, LineReader
from whowhere_ocr.settings import OcrSettings
from whowhere_ocr.straps import parse_strap
from whowhere_ocr.tesseract import Tesseract


class OcrService:
    """It is the same in every profile, and downloads nothing."""

    def __init__(self, profile: Profile) -> None:
        self.tag = "pp-ocrv6-small/1"
        self._detector = LineDetector()
        self._readers: list[Reader] = [LineReader().read]
        if languages := OcrSettings().tesseract:
            self.tag += f"+tesseract-{languages}"
            self._readers.append(Tesseract(languages).read)
        load_lexicon()

    def watch(self) -> FrameConsumer:
        return _CaptionWatcher(self._detector, self._readers)


class _CaptionWatcher:
    def __init__(self, detector: LineDetector, readers: list[Reader]) -> None:
        self._names = load_name_list()
        self._tracker = LineTracker(detector, readers, self._may_be_name)

    def _may_be_name(self, text: str) -> bool:
        strap = parse_strap(text, self._names)
        return strap is not None and strap.score > -3

    def see(self, frame: Frame) -> None:
        self._tracker.see(frame)

    def finish(self, end_ms: int) -> Findings:
        lines = self._tracker.finish(end_ms)
        return Findings(texts=lines, captions=find_captions(lines, self._names))
