"""EBUCore 1.10: the video, who is in it, and a part for each time they are seen or heard."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from whowhere_core.identification import Person
from whowhere_core.time import Span
from whowhere_core.timecode import Timecodes
from whowhere_gateway.exports.material import Footage, IdentifiedVideo, one_line

_ROOT_ATTRIBUTES = {
    "xmlns": "urn:ebu:metadata-schema:ebucore",
    "xmlns:dc": "http://purl.org/dc/elements/1.1/",
    "version": "1.10",
    "writingLibraryName": "whowhere",
}


def write(video: IdentifiedVideo) -> str:
    root = Element("ebuCoreMain", _ROOT_ATTRIBUTES)
    core = _add(root, "coreMetadata")
    _describe(core, video.footage)
    people = video.identification.people
    for person in people:
        if person.name:
            _contributor(core, person)
    for person in people:
        for kind, spans in (("appearance", person.appearances), ("speech", person.speech)):
            for span in spans:
                part = _add(core, "part", typeLabel=kind, partName=person.name)
                _contributor(part, person)
                _times(part, video.footage, span)
    for name, span in video.places():
        part = _add(core, "part", typeLabel="place", partName=name)
        _add(part, "coverage/spatial/location/name", name)
        _times(part, video.footage, span)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _describe(core: Element, footage: Footage) -> None:
    info = footage.info
    _add(core, "title/dc:title", footage.title or footage.filename)
    identifiers = [("whowhere", footage.video_id), ("UMID", info.umid), ("reel", info.reel_name)]
    for label, value in [*(("external", one) for one in footage.external_ids), *identifiers]:
        if value:
            _add(_add(core, "identifier", typeLabel=label), "dc:identifier", value)
    if footage.aired_on:
        _add(core, "date/issued", startDate=footage.aired_on.isoformat())
    file = _add(core, "format")
    _timecode(file, "start", footage.timecodes, footage.timecodes.at(0))
    if info.duration_ms:
        _add(file, "duration/normalPlayTime", f"PT{info.duration_ms / 1000:.3f}S")
    _add(file, "fileName", footage.filename)
    _add(file, "locator", footage.url)


def _times(part: Element, footage: Footage, span: Span) -> None:
    for tag, label in zip(("partStartTime", "partEndTime"), footage.in_and_out(span), strict=True):
        _timecode(part, tag, footage.timecodes, label)


def _contributor(parent: Element, person: Person) -> None:
    contributor = _add(parent, "contributor", entityId=person.person_id or person.id)
    if person.name:
        details = _add(contributor, "contactDetails")
        _add(details, "name", person.name)
        if person.role:
            _add(details, "occupation", person.role)
        if person.authority_id:
            _add(details, "additionalInformation", person.authority_id, typeLabel="authority_id")


def _timecode(parent: Element, tag: str, timecodes: Timecodes, label: str) -> None:
    nominal = max(1, round(timecodes.rate))
    factor = timecodes.rate / nominal
    _add(
        parent,
        f"{tag}/timecode",
        label,
        editRate=str(nominal),
        factorNumerator=str(factor.numerator),
        factorDenominator=str(factor.denominator),
        dropframe=str(timecodes.drop_frame).lower(),
    )


def _add(parent: Element, path: str, text: str | None = None, **attributes: str | None) -> Element:
    """Makes each element on the path, and gives the last. XML cannot hold control characters."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text and one_line(text)
    parent.attrib = {name: one_line(value) for name, value in attributes.items() if value}
    return parent
