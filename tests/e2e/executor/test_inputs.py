"""Inputs, mounts and the environment, as the code sees them."""
import os
import socket
import subprocess

import pytest

from support.executor import artifacts, both_levels, cold_and_warm, run, value
from support.program import AIRLOCK, environment

pytestmark = cold_and_warm

COPIED = 64 << 20


def sparse(path, size, mode=0o644):
    with open(path, "wb") as file:
        file.write(b"start")
        file.truncate(size)
    path.chmod(mode)
    return path


@both_levels
def test_only_a_changed_input_is_an_artifact(tmp_path, level):
    (tmp_path / "data" / "deep").mkdir(parents=True)
    for name in ("kept.txt", "changed.txt", "data/deep/inner.txt"):
        (tmp_path / name).write_text("one")
    result = run("""
        open("changed.txt", "w").write("two")
        [open(name).read() for name in ("input/changed.txt", "kept.txt", "data/deep/inner.txt",
                                        "input/data/deep/inner.txt")]
        """, *(f"--input={tmp_path}/{name}" for name in ("kept.txt", "changed.txt", "data/")),
        level=level)
    assert result["value"]["json"] == ["one"] * 4
    assert artifacts(result) == ["changed.txt"]
    assert (tmp_path / "changed.txt").read_text() == "one"


@both_levels
@pytest.mark.parametrize("size, mode, linked", [
    (COPIED, 0o644, False), (COPIED + 1, 0o644, True), (COPIED + 1, 0o600, True)])
def test_a_large_input_takes_no_disk_and_can_be_replaced(tmp_path, level, size, mode, linked):
    source = sparse(tmp_path / "big.txt", size, mode)
    result = run("""
        import os
        seen = [os.path.islink("big.txt"), os.path.getsize("big.txt"), open("big.txt").read(5)]
        open("other.txt", "w").write("x" * 500_000)
        open("big.txt", "w").write("new")
        seen""", "--input", source, "--disk", "1M", level=level)
    assert result["value"]["json"] == [linked, size, "start"]
    assert artifacts(result) == ["big.txt", "other.txt"]
    assert source.stat().st_size == size


@pytest.mark.parametrize("entries, linked", [(10_000, False), (10_001, True)])
def test_a_crowded_folder_is_linked(tmp_path, entries, linked):
    folder = tmp_path / "many"
    folder.mkdir()
    (folder / "0").touch()
    for number in range(1, entries - 1):
        os.link(folder / "0", folder / str(number))
    result = run("import os\n[os.path.islink('many'), len(os.listdir('many'))]", "--input", folder)
    assert (result["value"]["json"], result["artifacts"]) == ([linked, entries - 1], [])


@both_levels
@pytest.mark.parametrize("name", ["input", "output"])
def test_a_folder_named_as_one_of_the_workspaces_own(tmp_path, name, level):
    (tmp_path / name).mkdir()
    (tmp_path / name / "a.txt").write_text("a")
    result = run(f"open('{name}/a.txt').read() + open('input/{name}/a.txt').read()",
                 "--input", tmp_path / name, level=level)
    assert (result["value"]["json"], result["artifacts"]) == ("aa", [])


@pytest.mark.parametrize("depth, status", [(64, "ok"), (65, "failed")])
def test_the_depth_of_an_input(tmp_path, depth, status):
    tmp_path.joinpath("top", *["d"] * depth).mkdir(parents=True)
    assert run("1", "--input", tmp_path / "top")["status"] == status


def test_bad_inputs_and_mounts(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "same").touch()
    for options, words in [
        (["--input", "missing"], "No such file"),
        (["--input", "pipe"], "neither a file nor a folder"),
        (["--input", "a/same", "--input", "b/same"], "two inputs are named same"),
        (["--mount", "missing"], "No such file"),
        (["--mount", "/"], "its own"),
        (["--env", "A=" + "a" * 100, "--env", "=b"], "NAME=VALUE"),
    ]:
        assert words in run("1", *options, cwd=tmp_path)["error"]["message"]


@both_levels
def test_a_private_mount_is_read_by_either_of_its_names(tmp_path, level):
    real = tmp_path / "real"
    real.mkdir(0o700)
    sparse(real / "file", 5, 0o600)
    (tmp_path / "alias").symlink_to(real)
    assert value(f"[open('{tmp_path}/' + name + '/file').read() for name in ('real', 'alias')]",
                 "--mount", tmp_path / "alias", level=level) == ["start", "start"]


@both_levels
def test_a_socket_or_pipe_in_a_mount_leads_nowhere(tmp_path, level):
    os.mkfifo(tmp_path / "pipe")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "socket"))
        listener.listen()
        for attempt in (f"socket.socket(socket.AF_UNIX).connect('{tmp_path}/socket')",
                        f"os.open('{tmp_path}/pipe', os.O_RDWR)"):
            result = run("import os, socket\n" + attempt, "--mount", tmp_path, level=level)
            assert result["error"]["type"] in ("PermissionError", "ConnectionRefusedError")


def test_the_environment_overrides_the_defaults():
    assert value("import os, sys\n[os.environ['HOME'], '/extra' in sys.path]",
                 "--env", "HOME=/elsewhere", "--env", "PYTHONPATH=/extra") == ["/elsewhere", True]


def test_an_interpreter_that_cannot_start_is_no_verdict_on_the_code():
    result = run("1", "--env", "PYTHONHOME=/nowhere")
    assert (result["status"], result["error"]["type"]) == ("failed", "IsolationError")


@pytest.mark.skipif(os.geteuid() != 0, reason="NOT TESTED: only root gives up its identity")
def test_root_without_the_right_to_mount_reaches_under_a_closed_folder(tmp_path):
    tmp_path.chmod(0o700)
    inner = sparse(tmp_path / "inner", 5)
    done = subprocess.run(
        ["setpriv", "--bounding-set", "-sys_admin", AIRLOCK, "run", "--mount", inner, "-c",
         f"print(open('{inner}').read())"], capture_output=True, text=True, env=environment())
    assert done.stdout == "start\n", done.stderr
