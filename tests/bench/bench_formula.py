"""CKD-EPI 2021, compiled once and evaluated for many patients, beside muparser and eval()."""
import math
import subprocess

from bench.measure import command, medians, report
from support.program import BUILD

LOOP = BUILD / "tests/bench/formula_loop"
COUNT = 4_000_000
PYTHON_COUNT = 200_000

EXPRESSION = ("142 * min(creatinine / (0.7 if female else 0.9), 1)"
              " ** (-0.241 if female else -0.302)"
              " * max(creatinine / (0.7 if female else 0.9), 1) ** -1.2"
              " * 0.9938 ** age * (1.012 if female else 1)")
MUPARSER = ("142 * min(creatinine / (female ? 0.7 : 0.9), 1) ^ (female ? -0.241 : -0.302)"
            " * max(creatinine / (female ? 0.7 : 0.9), 1) ^ -1.2"
            " * 0.9938 ^ age * (female ? 1.012 : 1)")
STATEMENTS = """\
if sex == "female":
    kappa, alpha, factor = 0.7, -0.241, 1.012
else:
    kappa, alpha, factor = 0.9, -0.302, 1
ratio = creatinine / kappa
142 * min(ratio, 1) ** alpha * max(ratio, 1) ** -1.2 * 0.9938 ** age * factor
"""
RUNS = [("airlock", EXPRESSION), ("airlock", STATEMENTS), ("muparser", MUPARSER)]


def python_sum():
    code = compile(EXPRESSION, "formula", "eval")
    names = {}
    total = 0.0
    for number in range(PYTHON_COUNT):
        names["creatinine"] = 0.4 + (number & 255) / 64
        names["age"] = 20 + (number >> 3 & 63)
        names["female"] = number >> 2 & 1
        total += eval(code, names)
    return total


def main():
    wanted = python_sum()
    for run in RUNS:
        total = float(subprocess.check_output([LOOP, *run, str(PYTHON_COUNT)]))
        assert math.isclose(total, wanted, rel_tol=1e-12), (run, total, wanted)
    *times, python = medians([*(command(LOOP, *run, COUNT) for run in RUNS), python_sum], rounds=5)
    expression, statements, muparser = (COUNT / seconds / 1e6 for seconds in times)
    report("CKD-EPI 2021 as one expression", expression, "M/s")
    report("CKD-EPI 2021 as statements, with sex as a string", statements, "M/s")
    report("muparser, one expression", muparser, "M/s")
    report("CPython's eval, one expression", PYTHON_COUNT / python / 1e6, "M/s")
    report("speed against muparser, as one expression", expression / muparser, "x", at_least=1)
    report("speed against muparser, as statements", statements / muparser, "x", at_least=1)
