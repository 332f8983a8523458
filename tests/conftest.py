import os

import pytest

# A bug that users would see as `internal-error` raises here, also in the processes that tests start.
os.environ["SHAPELENS_DEBUG"] = "1"


@pytest.fixture
def bugs_are_reported(monkeypatch):
    """For a test that plants a bug, to see what a user would."""
    monkeypatch.delenv("SHAPELENS_DEBUG")
