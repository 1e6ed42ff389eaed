"""Evaluates many formulas in one process."""
import json
import subprocess

from support.program import BUILD


def evaluate_all(requests):
    """The result of each {"formula" or "code", "vars"}."""
    done = subprocess.run([BUILD / "tests" / "drivers" / "calc_requests"], text=True,
                          input="".join(json.dumps(request) + "\n" for request in requests),
                          capture_output=True)
    assert done.returncode == 0, done.stderr
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(results) == len(requests)
    return results
