import sys

import pytest

from support.program import AIRLOCK, PYTHON, ROOT
from support.server import Http

sys.path.insert(0, str(ROOT / "clients" / "python"))


@pytest.fixture(scope="module", autouse=True)
def program_under_test():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AIRLOCK_BIN", str(AIRLOCK))
        patch.setenv("AIRLOCK_PYTHON", PYTHON)
        yield


@pytest.fixture(scope="session")
def shared():
    with Http("--timeout", "1h", token="s3cret") as server:
        yield server
