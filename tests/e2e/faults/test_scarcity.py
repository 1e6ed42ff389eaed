"""Short of memory or descriptors, a command gives its usual answer or says that it failed."""
import itertools
import json
import resource
import shutil
from pathlib import Path

import pytest

from support.program import BUILD, ROOT, SANITIZED, airlock

POLICY = ROOT / "examples" / "policy.yaml"
RISKY = "import os as o\nf = o.system\nprint(f'{f}', 'MRN-12345678', open('/etc/' + 'shadow'))"
WRITER = "print(n)\nopen('a.csv', 'w').write('=1+1\\n')\n{'n': n}"
COMMANDS = {
    "policy": ["policy", POLICY],
    "check": ["check", "--policy", POLICY, "-c", RISKY],
    "check folder": ["check", "files"],
    "calc": ["calc", "x = [w / 2 for w in (a, 3)]\nprint(f'{x[0]:.1f}')\n{'x': x}", "a=5"],
    "calc library": ["calc", "--formula", "bmi", "weight=154 lbs", "height=175 cm", "--explain"],
    "calc table": ["calc", "--formula", "bmi", "--csv", "files/table.csv"],
    "scan": ["scan", "files", "--out", "out"],
    "run": ["run", "-c", WRITER, "--var", "n=3", "--input", "files", "--out", "out"],
    "run rejected": ["run", "-c", RISKY],
}
every_command = pytest.mark.parametrize("arguments", COMMANDS.values(), ids=COMMANDS)


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    Path("files").mkdir()
    Path("files/table.csv").write_text("weight,height (m),note\n70,1.75,=1+1\n,1.6,\n")
    Path("files/job.py").write_text(RISKY)


def attempt(arguments, **keywords):
    """How it ended, what it printed but for what varies, and what it delivered."""
    shutil.rmtree("out", ignore_errors=True)
    done = airlock(*arguments, "--json", **keywords)
    results = [{key: value for key, value in line.items()
                if key not in ("run_id", "usage", "isolation")} for line in done.lines]
    delivered = {path.name: path.read_bytes() for path in Path("out").glob("*")}
    return done, results, delivered


def assert_safe(usual, scarce, when):
    (usual_done, usual_results, usual_files), (done, results, files) = usual, scarce
    assert files.items() <= usual_files.items(), when
    if (done.code, results) != (usual_done.code, usual_results):
        failed = done.code == 5
        withheld = json.dumps(results).count("blocked") > json.dumps(usual_results).count("blocked")
        refused = done.code == usual_done.code == 3
        assert failed or withheld or refused, (when, done)


@pytest.mark.skipif(SANITIZED, reason="NOT TESTED here: the sanitizer has its own allocator")
@every_command
def test_each_allocation_failing_in_turn(arguments):
    def failing(number):
        return attempt(arguments, env={"LD_PRELOAD": str(BUILD / "tests" / "fail_allocation.so"),
                                       "FAIL_ALLOCATION": str(number)})

    attempt(arguments)  # fills the caches
    usual = failing(0)
    count = int(usual[0].stderr.split()[-1])
    assert count > 10 and usual[0].code in (0, 1, 3)
    for number in range(1, count + 1):
        assert_safe(usual, failing(number), f"allocation {number} of {count}")


@pytest.mark.skipif(SANITIZED, reason="NOT TESTED here: the sanitizer needs descriptors itself")
@every_command
def test_running_out_of_descriptors(arguments):
    usual = attempt(arguments)
    for most in itertools.count(4):
        scarce = attempt(arguments, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_NOFILE, (most, resource.getrlimit(resource.RLIMIT_NOFILE)[1])))
        assert_safe(usual, scarce, f"{most} descriptors")
        if scarce[1:] == usual[1:]:
            break
        assert most < 100
