import pytest

from support.server import Http, Stdio


@pytest.fixture(scope="session")
def stdio():
    with Stdio() as server:
        yield server


@pytest.fixture(scope="session")
def http():
    with Http() as server:
        yield server


@pytest.fixture(scope="session")
def unguarded():
    """The gate only flags, and pandas is preloaded."""
    with Stdio("--policy", "audit", "--preload", "pandas") as server:
        yield server


@pytest.fixture(params=["stdio", "http"])
def server(request):
    return request.getfixturevalue(request.param)
