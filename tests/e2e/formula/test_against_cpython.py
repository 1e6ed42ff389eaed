"""Over generated programs the engine gives CPython's answer, or one of its documented errors."""
import os
import re
import sys

import pytest

from support.formula import agrees, cpython, declines, evaluate_all
from support.formula_programs import Writer
from support.program import SANITIZED

SCALE = 80 if os.environ.get("AIRLOCK_FULL") else 1 if SANITIZED else 4
SEED = int(os.environ.get("AIRLOCK_SEED", "1"))

# Where Python goes on and a formula stops.
OWN_ERRORS = re.compile(
    "beyond the supported range|result is (NaN|infinite|a complex)|formulas do not support"
    "|up to the interpreter|cannot read .* as a number|not that of a character|the ordinal must"
    "|the result is a '|needs a plain name|has no attribute|Invalid isoformat|changed size")
# What no `except` of a formula catches, or lets it print.
UNCAUGHT = ("NameError", "UnboundLocalError")

needs_311 = pytest.mark.skipif(sys.version_info[:2] != (3, 11),
                               reason="NOT COMPARED: the reference is CPython 3.11")


def stops_by_design(code, ours):
    if ours["status"] == "error":
        return OWN_ERRORS.search(ours["message"]) or ("try:" in code and ours["type"] in UNCAUGHT)
    return ours["status"] in ("steps", "depth", "memory", "output")


def differs(code, ours):
    theirs = cpython(code)
    if ours["status"] == "rejected":
        return theirs.get("type") != "SyntaxError"
    # Printing an error that CPython words in its own way raises it again; a failed sort is final.
    may_stop = "print(error)" in code or ".sort(" in code
    return not agrees(ours, theirs) and not (may_stop and declines(ours, theirs))


def compare(programs, least_answered):
    results = evaluate_all(programs)
    for code, ours in zip(programs, results):
        if not stops_by_design(code, ours) and differs(code, ours):
            pytest.fail(f"{code}\nours: {ours}\nCPython: {cpython(code)}", pytrace=False)
    assert sum(ours["status"] == "ok" for ours in results) >= least_answered * len(programs)


@needs_311
def test_expressions():
    writer = Writer(SEED)
    compare([writer.formula() for _ in range(750 * SCALE)], least_answered=0.65)


@needs_311
def test_programs():
    writer = Writer(SEED)
    compare([writer.program() for _ in range(200 * SCALE)], least_answered=0.25)


def test_tracing_changes_no_outcome():
    writer = Writer(SEED + 1)
    programs = [writer.program() for _ in range(50 * SCALE)]
    plain = evaluate_all(programs)
    traced = evaluate_all({"code": code, "trace": True, "runs": 2} for code in programs)
    for code, one, other in zip(programs, plain, traced):
        assert {**one, "trace": 0, "dropped": 0} == {**other, "trace": 0, "dropped": 0}, code


def each_caught(expressions):
    """Programs that print each expression, or that it raised a ValueError."""
    lines = [f"try: print({text})\nexcept ValueError: print('refused')\n" for text in expressions]
    return ["from datetime import datetime\n" + "".join(lines[start:start + 20])
            for start in range(0, len(lines), 20)]


def test_floats_are_printed_read_and_rounded_to_the_last_digit():
    writer = Writer(SEED)
    reals = [writer.real() for _ in range(750 * SCALE)] + [2.0 ** n for n in range(-1074, 1023)]
    reals += [10.0 ** n for n in range(-30, 30)] + [n / 8 for n in range(-99, 99)] + [50.0, 500.0]
    compare(each_caught(f"{x!r}, float('{x:.25g}'), round({x!r}, {writer.random.randint(-4, 30)})"
                        for x in reals), least_answered=1)


@needs_311
def test_format_specs():
    writer = Writer(SEED)
    values = ["0", "65", "-1234567", "True", "'héllo'", "0.0", "-0.0", "-0.004", "1234.0", "1e16",
              "-math.inf", "99999.5", "0.5"]
    cases = [(writer.pick([writer.pick(values), repr(writer.real())]), writer.spec())
             for _ in range(750 * SCALE)]
    compare(each_caught(f"format({value}, {spec!r})" for value, spec in cases if "c" not in spec),
            least_answered=1)


def test_strptime():
    writer = Writer(SEED)
    formats = ["%m/%d/%Y", "%d.%m.%y", "%Y%m%d", "%m%d%H", "%b %d, %Y", "%A %d %B", "%I:%M %p",
               "%Y-%m-%dT%H:%M:%S.%f", "%d%%%m"]
    fields = {"Y": "2024 1900 0000 24", "y": "68 69 00 7", "m": "1 02 12 13 0", "H": "0 09 23 24",
              "d": "1 09 29 31 32 ~5", "I": "12 1 0", "M": "5 59 60", "S": "0 59 61", "%": "%",
              "f": "5 123456 1234567", "b": "Jan FEB June", "B": "may February Feb", "p": "AM pm x",
              "A": "Monday sun"}
    cases = []
    for form in writer.random.choices(formats, k=250 * SCALE):
        text = re.sub("%(.)", lambda found: writer.pick(fields[found[1]].split()), form)
        cases.append(f"datetime.strptime({text.replace('~', ' ') + writer.maybe(' 0', 0.1)!r}, "
                     f"{form!r})")
    compare(each_caught(cases), least_answered=1)


@needs_311
def test_a_dicts_items_are_evaluated_before_its_keys_are_hashed():
    changing = "x = 1\ndef f():\n    global x\n    x = 2\n{'a': x, 'b': f(), 'c': x, **{'d': x}}"
    compare(["{{}: 1, 2: [][0]}", "{{}: 1, **[][0]}", changing], least_answered=0.3)
