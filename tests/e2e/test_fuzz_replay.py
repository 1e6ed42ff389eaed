"""Each fuzz target's kept inputs: its seeds, and whatever once broke it."""
import subprocess

import pytest

from support.program import BUILD, ROOT

FOLDER = ROOT / "tests" / "fuzz"


@pytest.mark.parametrize("name", sorted(path.stem[5:] for path in FOLDER.glob("fuzz_*.c")))
def test_kept_inputs_break_nothing(name):
    inputs = sorted((FOLDER / "kept" / name).iterdir())
    assert inputs
    done = subprocess.run([BUILD / "tests" / "fuzz" / f"fuzz_{name}", *inputs],
                          capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith(f"replayed {len(inputs)}\n")
