"""The programme tables of an MPEG transport stream (ISO/IEC 13818-1), which PyAV does not show."""

from collections.abc import Iterator
from typing import BinaryIO

_PACKET = 188
_SYNC = b"\x47"
_PROGRAM_MAP_TABLE = 2
_SEARCHED_BYTES = 16 * 2**20  # The tables repeat at least twice a second.


def list_programmes(file: BinaryIO) -> dict[int, set[int]]:
    """The packet ids of each programme's streams, by programme number."""
    programmes: dict[int, set[int]] = {}
    for section in _map_sections(file.read(_SEARCHED_BYTES)):
        ids = programmes.setdefault(_bits(section, 3, 16), set())
        at = 12 + _bits(section, 10, 12)
        while at + 5 <= len(section) - 4:  # A checksum closes the section.
            ids.add(_bits(section, at + 1, 13))
            at += 5 + _bits(section, at + 3, 12)
    return programmes


def _map_sections(data: bytes) -> Iterator[bytes]:
    unfinished: dict[int, bytes] = {}
    at = data.find(_SYNC)
    while 0 <= at <= len(data) - _PACKET:
        packet = data[at : at + _PACKET]
        at = data.find(_SYNC, at + _PACKET)
        packet_id = _bits(packet, 1, 13)
        payload = packet[5 + packet[4] :] if packet[3] & 0x20 else packet[4:]
        if packet[1] & 0x40 and payload:
            section = payload[1 + payload[0] :]
        elif packet_id in unfinished:
            section = unfinished[packet_id] + payload
        else:
            continue
        unfinished.pop(packet_id, None)
        if len(section) > 3 and section[0] == _PROGRAM_MAP_TABLE:
            length = 3 + _bits(section, 1, 12)
            if len(section) >= length:
                yield section[:length]
            else:
                unfinished[packet_id] = section


def _bits(data: bytes, at: int, count: int) -> int:
    """The low bits of the two bytes at a position."""
    return int.from_bytes(data[at : at + 2]) & (1 << count) - 1
