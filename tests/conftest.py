import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """Every test starts in a folder of its own, where `airlock-out` can do no harm."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cold", "warm"])
def each_temperature(request, monkeypatch):
    monkeypatch.setattr("support.executor.is_warm", request.param == "warm")
