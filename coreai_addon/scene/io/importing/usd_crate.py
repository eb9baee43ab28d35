"""Reads the texts and the plain numbers of a binary USD file. Damage raises ValueError or LookupError."""

import os
import struct
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

_SECTION = struct.Struct("<16sQQ")
# Earlier versions do not compress their tables.
_COMPRESSED_SINCE = (0, 4)
_DOUBLE, _INLINED = 9, 1 << 62


def is_crate(data: Any) -> bool:
    return bool(data[:8] == b"PXR-USDC")


def tokens(data: Any) -> list[str]:
    """Every name, string and asset path in the file."""
    start = _section(data, b"TOKENS") + 8
    text = _decompress(_sized(data, start + 8)) if _is_compressed(data) else _sized(data, start)
    return [os.fsdecode(token) for token in text.split(b"\0")]


def numbers(data: Any, names: Sequence[str]) -> list[float]:
    """The values of those fields of type double that the file has, in the order of `names`."""
    if not _is_compressed(data):
        return []
    start = _section(data, b"FIELDS")
    (count,) = struct.unpack_from("<Q", data, start)
    packed = _sized(data, start + 8)
    values = struct.unpack_from(f"<{count}Q", _decompress(_sized(data, start + 16 + len(packed))))
    known, found = tokens(data), {}
    for token, value in zip(_integers(_decompress(packed), count), values, strict=True):
        if known[token] in names and value >> 48 & 0xFF == _DOUBLE:
            # A double that fits a float stands in the place of its address.
            inlined = struct.unpack_from("<f", struct.pack("<Q", value))
            found[known[token]] = (
                inlined if value & _INLINED else struct.unpack_from("<d", data, value % 2**48)
            )
    return [found[name][0] for name in names if name in found]


def _is_compressed(data: Any) -> bool:
    return tuple(data[8:10]) >= _COMPRESSED_SINCE


def _section(data: Any, name: bytes) -> int:
    (table,) = struct.unpack_from("<Q", data, 16)
    (count,) = struct.unpack_from("<Q", data, table)
    for place in range(count):
        found, start, _ = _SECTION.unpack_from(data, table + 8 + place * _SECTION.size)
        if found.partition(b"\0")[0] == name:
            return int(start)
    raise KeyError(name)


def _sized(data: Any, start: int) -> bytes:
    (size,) = struct.unpack_from("<Q", data, start)
    return bytes(data[start + 8 : start + 8 + size])


def _integers(coded: bytes, count: int) -> list[int]:
    """Steps from one to the next: two bits say whether each is the commonest, or has 1, 2 or 4 bytes."""
    steps, position = [], 4 + (count + 3) // 4
    for place in range(count):
        width = (0, 1, 2, 4)[coded[4 + place // 4] >> place % 4 * 2 & 3]
        steps.append(int.from_bytes(coded[position : position + width] or coded[:4], "little", signed=True))
        position += width
    return list(accumulate(steps))


def _decompress(block: bytes) -> bytes:
    """One LZ4 block, after a zero byte. Only tables of gigabytes are split into more."""
    if block[0]:
        raise ValueError("The table is too large.")
    output, position = bytearray(), 1

    def length(nibble: int) -> int:
        nonlocal position
        total, more = nibble, nibble == 15
        while more:
            total, more, position = total + block[position], block[position] == 255, position + 1
        return total

    while position < len(block):
        head, position = block[position], position + 1
        literals = length(head >> 4)
        output += block[position : position + literals]
        position += literals
        if position < len(block):
            back, position = int.from_bytes(block[position : position + 2], "little"), position + 2
            if not 0 < back <= len(output):
                raise ValueError("It refers to data before its start.")
            size = length(head & 15) + 4
            repeated = output[len(output) - back : len(output) - back + size]
            output += (repeated * (size // back + 1))[:size]
    return bytes(output)
