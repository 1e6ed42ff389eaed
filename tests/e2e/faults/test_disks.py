"""A disk that is really full or read-only, mounted in a namespace of the test's own."""
import json
import os
import subprocess

import pytest

from support.program import AIRLOCK, environment
from support.scan import write_files

# The outer namespace mounts. In the inner one, airlock is an ordinary user's.
SCRIPT = """mount -t tmpfs -o "$0" none disk || exit 99
unshare --map-user=1000 --map-group=1000 "$@" --json; find disk -type f -printf '%P %s\\n' >&2"""
WRITER = "open('a.txt', 'w').write('a' * 1000); open('b.txt', 'w').write('b' * {})"


def with_disk(options, *arguments, env=None):
    """The result, and the size of each file that is on the disk afterwards."""
    os.mkdir("disk")
    done = subprocess.run(["unshare", "-Urm", "sh", "-c", SCRIPT, options, AIRLOCK, *arguments],
                          env=environment(env), capture_output=True, text=True, timeout=120)
    if not done.stdout and (done.returncode == 99 or done.stderr.startswith("unshare")):
        pytest.skip("THIS HOST LETS US MOUNT NO TMPFS: full and read-only disks are untested")
    return json.loads(done.stdout), dict(line.split() for line in done.stderr.splitlines())


@pytest.mark.parametrize("size", [100_000, 1_000_000])
@pytest.mark.parametrize("command", ["scan", "run"])
def test_a_full_disk_is_named_and_gets_no_partial_file(command, size):
    write_files("in", {"a.txt": "a" * 1000, "b.txt": "b" * size})
    source = ["in"] if command == "scan" else ["-c", WRITER.format(size)]
    result, files = with_disk("size=64k", command, *source, "--out", "disk/out")
    assert result["status"] == "failed" and "No space left" in result["error"]["message"]
    assert files.items() <= {"out/a.txt": "1000"}.items()


@pytest.mark.parametrize("options", ["ro", "size=4k"])
def test_a_home_that_cannot_hold_the_cache_stops_no_run(options):
    home = os.path.abspath("disk")
    result, files = with_disk(options, "run", "-c", "6 * 7",
                              env={"HOME": home, "XDG_CACHE_HOME": home})
    assert result["value"]["json"] == 42
    assert sum(map(int, files.values())) <= 4096


def test_a_read_only_output_folder_is_named():
    result, files = with_disk("ro", "run", "-c", WRITER.format(1), "--out", "disk/out")
    assert "Read-only" in result["error"]["message"] and files == {}
