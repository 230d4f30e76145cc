import pytest

from sitemapcensus.lists import read_list


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as a list."""

    def read(content, **options):
        path = tmp_path / "list.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_list(str(path), **options)

    return read


@pytest.fixture
def sites(read):
    """The domains and ranks in text or bytes."""
    return lambda content, **options: [tuple(row.values()) for row in read(content, **options).sites.to_pylist()]
