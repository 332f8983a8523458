import pytest

from tests.lsp.raw import connected, listening


@pytest.fixture(scope="session")
def address():
    with listening() as address:
        yield address


@pytest.fixture
def raw(address):
    with connected(address) as raw:
        yield raw
