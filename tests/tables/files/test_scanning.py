import re

import numpy as np
import pytest

from leastcost.tables.files import scanning


@pytest.mark.parametrize("separator", ",;|\t")
def test_scans_agree_with_bytes_and_re_across_blocks(separator, monkeypatch):
    monkeypatch.setattr(scanning, "_BLOCK", 7)
    rng = np.random.default_rng(0)
    characters = np.array([*'000157./-a"\n\r ', separator])
    edge = f'[{separator}" \t\r\n]'
    answers = []
    for length in rng.integers(0, 90, 500):
        text = "".join(rng.choice(characters, length))
        data = f"01\n{text}".encode()
        answers.append(bool(re.search(rf"{edge}0\d+{edge}", f"\n{text}\n")))
        assert scanning.has_padded_integer(data, 3, separator) == answers[-1], text
        assert scanning.count_byte(data, 3, separator) == text.count(separator)
    assert 100 < sum(answers) < 400


def test_a_very_long_padded_integer_is_found():
    assert scanning.has_padded_integer(b"1,0" + b"7" * 500 + b",2", 0, ",")
