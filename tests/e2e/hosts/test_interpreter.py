"""Finding and probing Python, and the cache of what was found."""
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.hosts import make_venv, slow, write_script
from support.program import BUILD, PYTHON


@pytest.fixture
def find(tmp_path):
    (tmp_path / "home").mkdir()

    def run(*python, **variables):
        env = {"HOME": tmp_path / "home", "PATH": "/usr/bin:/bin", **variables}
        done = subprocess.run([BUILD / "tests/drivers/find_python", *python], env=env,
                              capture_output=True, check=True, timeout=60)
        return json.loads(done.stdout)
    return run


@pytest.fixture
def counted(tmp_path):
    """A wrapper script around a venv, that venv's packages, and a count of its starts."""
    python, packages = make_venv(tmp_path / "venv")
    log = tmp_path / "starts"
    wrapper = write_script(tmp_path / "wrapper", f'echo hello | tee -a {log}; exec {python} "$@"')
    return wrapper, packages, lambda: len(log.read_text().split())


def test_the_order_of_choice(find, tmp_path):
    names = ["flag", "variable", "venv", "conda", "path"]
    for name in names:
        (tmp_path / name / "bin").mkdir(parents=True)
        (tmp_path / name / "bin/python3").symlink_to(PYTHON)
    variables = {"AIRLOCK_PYTHON": "variable/bin/python3", "VIRTUAL_ENV": tmp_path / "venv",
                 "CONDA_PREFIX": tmp_path / "conda", "PATH": f"flag/bin:{tmp_path}/path/bin"}
    chosen = [find("flag", **variables)]
    while variables:
        chosen.append(find(**variables))
        del variables[next(iter(variables))]
    assert [Path(found["executable"]).parts[-3] for found in chosen] == names


@pytest.mark.parametrize("script, message", [
    ("exit 0", "is not a Python interpreter"),
    ("echo 'no such version' >&2; exit 1", "it said: no such version"),
    ("exec yes", "is not a Python interpreter"),
    (r"printf 'airlock-probe:V3.8.18\0'", "is Python 3.8.18, and airlock needs 3.9 or later"),
    (r"printf 'airlock-probe:V3.10.1\0X/a\0'", "is not a usable Python interpreter"),
    pytest.param("sleep 60", "did not answer as Python within 15 seconds", marks=slow),
])
def test_a_program_that_is_not_python(find, tmp_path, script, message):
    assert message in find(write_script(tmp_path / "python", script))["error"]


@slow
def test_a_python_that_is_only_slow_gets_longer(find, tmp_path):
    script = f"""{PYTHON} "$@" >report; head -c 20 report; sleep 16; tail -c +21 report"""
    assert find(write_script(tmp_path / "python", script))["error"] is None


def test_a_path_that_is_no_program(find, tmp_path):
    (tmp_path / "notes").write_text("")
    assert "not executable" in find("./notes")["error"]
    assert "no bin/python" in find(tmp_path)["error"]
    assert "No such file" in find("./missing")["error"]
    assert "on PATH" in find("python0")["error"]
    assert find(AIRLOCK_PYTHON="./missing")["error"].startswith("AIRLOCK_PYTHON: ")


def test_the_probe_imports_nothing_of_the_callers(find, tmp_path):
    for name in ("sitecustomize", "ctypes", "importlib", "_ssl"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    found = find(PYTHON, PYTHONPATH=tmp_path)
    assert not (tmp_path / "imported").exists()
    assert not {"", str(tmp_path)} & set(found["sys_path"])
    assert "pytest" in find(sys.executable, HOME=Path.home())["packages"]


def test_the_probe_is_cached_until_the_packages_change(find, counted, tmp_path):
    wrapper, packages, starts = counted
    first, second = find(wrapper), find(wrapper)
    assert (starts(), first["packages"], first["fingerprint"]) == (1, [], second["fingerprint"])
    (packages / "added.py").write_text("")
    (packages / "hook.pth").write_text("")
    third = find(wrapper)
    assert (starts(), third["packages"], third["startup_files"]) == (2, ["added"], [])
    assert third["fingerprint"] != first["fingerprint"]
    (packages / "hook.pth").write_text(f"import os\n{tmp_path}\n")
    fourth = find(wrapper)
    assert fourth["startup_files"] == [str(packages / "hook.pth")]
    assert fourth["unmounted"] == [str(tmp_path)]


@pytest.mark.parametrize("spoil", [
    lambda entry: entry.write_bytes(entry.read_bytes()[:-9]),
    lambda entry: entry.write_bytes(entry.read_bytes().replace(b"\0D/", b"\0D/root\0D/", 1)),
    lambda entry: entry.chmod(0o666),
], ids=["cut", "changed", "writable-by-others"])
def test_a_doubtful_cache_entry_is_not_used(find, counted, tmp_path, spoil):
    wrapper, _, starts = counted
    first = find(wrapper)
    spoil(next((tmp_path / "home/.cache/airlock").iterdir()))
    assert (find(wrapper)["paths"], starts()) == (first["paths"], 2)


def test_entries_are_dropped_after_a_month(find, tmp_path):
    cache = tmp_path / "home/.cache/airlock"
    cache.mkdir(mode=0o700, parents=True)
    for days in (30, 32):
        (cache / f"aged-{days}").touch()
        os.utime(cache / f"aged-{days}", (time.time() - days * 86400,) * 2)
    find(PYTHON)
    assert [entry.name for entry in cache.glob("aged-*")] == ["aged-30"]


def test_a_cache_folder_open_to_others_or_a_missing_home_is_passed_over(find, tmp_path):
    shared = tmp_path / "xdg/airlock"
    shared.mkdir(parents=True)
    shared.chmod(0o777)
    assert find(PYTHON, XDG_CACHE_HOME=shared.parent)["error"] is None
    assert (os.listdir(shared), len(os.listdir("home/.cache/airlock"))) == ([], 1)
    assert find(PYTHON, HOME="/nonexistent")["error"] is None


def test_a_shim_is_asked_again_when_its_version_is_chosen_anew(find, tmp_path):
    for name in ("global", "local", "variable"):
        (tmp_path / name).symlink_to(shutil.which(PYTHON))
    shim = write_script(tmp_path / "manager/shims/python3", (
        "chosen=${PYENV_VERSION:-$(cat .python-version || cat manager/version)}\n"
        f'exec {tmp_path}/$chosen "$@"'))
    (tmp_path / "manager/version").write_text("global")
    assert find(shim)["executable"].endswith("/global")
    (tmp_path / "manager/version").write_text("variable")
    assert find(shim)["executable"].endswith("/variable")
    (tmp_path / ".python-version").write_text("local")
    assert find(shim)["executable"].endswith("/local")
    assert find(shim, PYENV_VERSION="variable")["executable"].endswith("/variable")
