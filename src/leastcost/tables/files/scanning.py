"""Looking through the bytes of a large text file, several times quicker than `bytes` and `re`."""

from collections.abc import Iterator

import numpy as np

_BLOCK = 2**17  # Small enough for the masks to stay in the processor's cache.
_MOST_DIGITS = 40
_ZERO = np.uint8(ord("0"))


def count_byte(data: bytes, start: int, character: str) -> int:
    """How often an ASCII character occurs from `start` on."""
    return sum(int(np.count_nonzero(block == ord(character))) for block in _blocks(data, start, 0))


def has_padded_integer(data: bytes, start: int, separator: str) -> bool:
    """Whether a cell may be like 007, whose zeros a parser of numbers would drop unseen.

    A yes may be mistaken, as for a 007 within a sentence, but a no is not.
    """
    is_edge = np.zeros(256, dtype=bool)
    is_edge[list(f'{separator}" \t\r\n'.encode())] = True
    # The ends of the text are edges too.
    reach = _MOST_DIGITS + 2
    ends = b"\n" + data[start : start + reach], data[max(start, len(data) - reach) :] + b"\n"
    blocks = [*_blocks(data, start, reach), *(np.frombuffer(end, np.uint8) for end in ends)]
    return any(_has_padded(block, is_edge, ord(separator)) for block in blocks)


def _has_padded(block: np.ndarray, is_edge: np.ndarray, separator: int) -> bool:
    before, first, second = block[:-2], block[1:-1], block[2:]
    may_start = (first == _ZERO) & (second - _ZERO < 10)
    may_start &= (before == separator) | (before <= ord('"'))
    if not may_start.any():
        return False
    places = np.flatnonzero(may_start)
    places = places[is_edge[block[places]]] + 2
    for _ in range(_MOST_DIGITS):
        places = places[places < len(block) - 1] + 1
        if is_edge[block[places]].any():
            return True
        places = places[block[places] - _ZERO < 10]
        if not places.size:
            return False
    return True


def _blocks(data: bytes, start: int, overlap: int) -> Iterator[np.ndarray]:
    codes = np.frombuffer(data, np.uint8)
    return (codes[at : at + _BLOCK + overlap] for at in range(start, len(data), _BLOCK))
