import pytest

from leastcost.tables.files.reading import read_table


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes, and give the path."""

    def save(contents, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return save


@pytest.fixture
def read(saved):
    """Read text or bytes as a file, into a dict of lists."""
    return lambda contents, **options: read_table(saved(contents), **options).to_dict(
        as_series=False
    )
