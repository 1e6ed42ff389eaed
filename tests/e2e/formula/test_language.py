"""What formulas have, what they reject, and the errors that are theirs alone."""
import re

import pytest

from support.formula import agrees, cpython, evaluate, evaluate_all
from support.program import ROOT

AS_IN_PYTHON = [
    '"""Docstring."""\ndef main():\n    """Too."""\n    ...\n    print(1)\n'
    'if __name__ == "__main__":\n    main()',
    "from typing import Dict, List, Optional\n"
    "def f(a: List[int], b: Optional[float] = None, c: 'x' = 0) -> Dict[str, int | None]:\n"
    "    n: unknown = 1\n    return n\nf([])",
    "def f(a: List[int]): pass",
    "from __future__ import division\nimport math as m\nfrom math import sqrt as r, e\nm.e + r(e)",
    "from math import *\npow(2, 3), floor(tau)",
    "import math\nm = math\nm.sqrt(4)",
    "import datetime as dt\nd = dt.datetime.strptime('01/21/2004', '%m/%d/%Y')\n"
    "print(d + dt.timedelta(weeks=40), divmod((dt.datetime(2004, 6, 1) - d).days, 7))",
    "sum = sum([1, 2])\nmax = 4\nsum + max",
    "x = 1\ndef f():\n    print(x)\n    x = 2\nf()",
    "def f():\n    return later\nlater = 2\nf()",
    "def f():\n    return later\nf()\nlater = 2",
    "if False:\n    x = undefined\nprint('fine')",
    "for i in []:\n    pass\ni",
    "x = 5\n[x for x in range(3)], x",
    "def f(a, k=[]):\n    k.append(a)\n    return k\nf(1), f(2), f(3, [])",
    "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\nfib(15)",
    "def even(n): return n == 0 or odd(n - 1)\ndef odd(n): return n != 0 and even(n - 1)\neven(9)",
    "def outer():\n    def double(v): return 2 * v\n    return double\nouter()(4)",
    "def f(n):\n    if n == 0: raise KeyError('k')\n    try: return f(n - 1)\n"
    "    except KeyError as e:\n        if n < 3: raise\n        return n, str(e), repr(e)\nf(5)",
    "gs = [(v for v in (1, 2)) for _ in 'ab']\nnext(gs[0]), next(gs[1]), next(gs[0]), list(gs[1])",
    "any(print(v) or v for v in (0, 1, 2))",
    "try: next(iter([]))\nexcept StopIteration: print('none')",
    "try: 1 / 0\nexcept ZeroDivisionError as e: print(f'Error: {e}')",
    "try: float('n/a')\nexcept ValueError as e: print(e)",
    "try: math.log(0)\nexcept ValueError as e: raise TypeError('no') from e",
    "try: raise ValueError(1, 'a')\nexcept: print('caught')",
    "points = {range(0, 50): 0, range(50, 99): 1}\nnext(v for r, v in points.items() if 61.0 in r)",
    "bands = {(0,10): 1, (10, float('inf')): 2}\n[v for (a, b), v in bands.items() if a <= 11 < b]",
    "a, b = 1,5\nx1 = 2\nprint(max(0,1-a), [1,5], (1,5) + (2,), '%d%d' % (1,5))\nx1,2",
    "0.5,1.5",
    "for v in 1,2: print(v)",
    "k = [1, 2]\nfor v in k:\n    if v < 3: k.append(v + 2)\nk",
    "d = {'a': 1}\nfor key in d: d[key * 2] = 1",
    "d = {n: n for n in range(100)}\nfor n in range(0, 100, 3): d.pop(n)\nd[98], len(d), 99 in d",
    "d = {1: 'a', 1.0: 'b', True: 'c', -0.0: 1, 0: 2}\nd |= {2: 0}\nd | {3: 0}",
    "a = [0]; b = [a] * 2; b[0][0] += 1; b",
    "[a, (b, *c, d)] = 1, 'wxyz'\na, b, c, d",
    "9007199254740993 > 9007199254740992.0, 9007199254740993 / 3, 1 // 0.1, -7 % 3, (-2) ** 63",
    "round(2.5), round(2.675, 2), round(1250, -2), round(-0.4, 0), 0.1 + 0.2, sum([0.5] * 3)",
    "math.fsum([0.1] * 10), math.fsum([1e16, 1, 1e-16]), math.fsum([]), math.hypot()",
    "min(1, 1.0), max(1.0, 1), min(0.0, -0.0), max('a', 'b'), max(True, 1)",
    "print(float('inf'), -math.inf < 0)",
    "print(1, 2, sep=None, end=None, flush=True); print()",
    "f'', f'{1}{2!r:>{3}}', f'{{}}', 'a' 'b'",
    "bmi(70)",
    "2(3)",
]

REJECTED = {
    "construct": [
        "while True: pass", "class A: pass", "with a: pass", "del a", "f = lambda: 1", "{1, 2}",
        "{a for a in b}", "b'x'", "1j", "1 << 2", "~1", "a @ b", "x = ...", "a.days = 1",
        "a[1:2] = b", "a[1:2, 3]", "def f(): yield", "async def f(): pass", "@a\ndef f(): pass",
        "match a:\n case 1: pass", "try: pass\nfinally: pass", "raise", "'\\ud800'",
        "[y := 1 for a in b]", "def f(a: g()): pass", "try: pass\nexcept KeyError as e: pass\ne",
        "raise KeyError from f()", "if False:\n    def f():\n        while 1: pass"],
    "import": ["import os", "import numpy as np", "from os import path", "import math.x",
               "from . import a", "from datetime import timezone", "from math import nan"],
    "builtin": ["open('f')", "eval('1')", "f = exec", "__import__('os')", "__builtins__", "input()",
                "getattr(a, 'b')", "set()"],
    "attribute": ["().__class__", "a.read()", "math.gamma(2)", "math.__dict__",
                  "from datetime import date\ndate.today()"],
}

# code: the error's type, and a part of its message or hint
ERRORS = {
    "2^3": ("TypeError", "**"),
    "x = 2.0\nx ^= 2": ("TypeError", "**"),
    "1,5*2": ("SyntaxError", "decimal point"),
    "x = 150,000": ("SyntaxError", "thousands"),
    "x = 1.234,5": ("SyntaxError", "decimal point"),
    "(1,5)*2": ("SyntaxError", "decimal point"),
    "70 / (1,75 ** 2)": ("SyntaxError", "decimal point"),
    "min(3, 1,5)": ("SyntaxError", "decimal point"),
    "sum([1,5, 2,5])": ("SyntaxError", "decimal point"),
    "math.sqrt(1,5)": ("TypeError", "not a comma"),
    "max(1, float('nan'))": ("ValueError", "NaN"),
    "max(1, math.nan)": ("ValueError", "NaN"),
    "math.inf - math.inf": ("ValueError", "NaN"),
    "min(1e308 * 10, 1)": ("OverflowError", "infinite"),
    "[float('inf')]": ("OverflowError", "infinite"),
    "1e999": ("OverflowError", "infinite"),
    "math.exp(1000)": ("OverflowError", "infinite"),
    "(-8) ** (1 / 3)": ("ValueError", "complex"),
    "1 / 0": ("ZeroDivisionError", "divisor"),
    "9 ** 9 ** 9": ("OverflowError", "Use a float"),
    "99999999999999999999": ("OverflowError", "Use a float"),
    "None + 1": ("TypeError", "missing"),
    "sqrt(4)": ("NameError", "from math import sqrt"),
    "1000 is 1000": ("NotImplementedError", "=="),
    "def f(): pass\nf": ("TypeError", "Call a function"),
    "print(v for v in [])": ("NotImplementedError", "airlock run"),
    "'İ'.lower()": ("NotImplementedError", "airlock run"),
    "'{0.real}'.format(1)": ("NotImplementedError", "airlock run"),
    "def f(a):\n    def g(): return a\n    return g\nf(1)()": ("NotImplementedError", "outside"),
    "try: 2 ** 64\nexcept Exception: pass": ("OverflowError", "Use a float"),
    "try: 2 ^ 64\nexcept: pass": ("TypeError", "**"),
    "try: 1 + 'a'\nexcept TypeError as e: print(e)": ("TypeError", "unsupported operand"),
}


def test_programs_do_what_python_does():
    for code, ours in zip(AS_IN_PYTHON, evaluate_all(AS_IN_PYTHON)):
        assert agrees(ours, cpython(code)), (code, ours, cpython(code))


@pytest.mark.parametrize("rule", REJECTED)
def test_the_rest_of_python_is_rejected_before_anything_runs(rule):
    for code, result in zip(REJECTED[rule], evaluate_all(REJECTED[rule])):
        assert result["status"] == "rejected", code
        assert result["findings"][0]["rule"] == f"formula.{rule}", code
        assert "airlock run" in result["findings"][0]["hint"], code


def test_every_rejection_is_reported_in_order():
    findings = evaluate("def f():\n    open('x')\nimport os\nmath.sqtr(2)")["findings"]
    assert [finding["line"] for finding in findings] == [2, 3, 4]
    assert "Did you mean sqrt" in findings[2]["hint"]


def test_a_decimal_comma_that_breaks_the_syntax_gets_its_hint():
    finding = evaluate("1,05 * 2")["findings"][0]
    assert finding["rule"] == "formula.syntax" and "decimal point" in finding["hint"]


def test_what_would_be_silently_wrong_is_an_error_with_a_hint():
    for (code, (kind, words)), result in zip(ERRORS.items(), evaluate_all(ERRORS)):
        assert (result["status"], result.get("type")) == ("error", kind), code
        assert result["hint"] and words in result["message"] + result["hint"], code


def test_an_error_has_its_line_and_keeps_what_was_printed():
    result = evaluate("print('a')\ndef f(v):\n    return (1 +\n        1 / v)\nf(0)")
    assert (result["line"], result["stdout"], result["message"]) == (4, "a\n", "division by zero")


def test_round_half_up_goes_by_the_digits_shown():
    cases = {"2.5": 3, "-2.5": -3, "0.49999999999999994": 0, "2.675, 2": 2.68, "1.005, 2": 1.01,
             "0.125, ndigits=2": 0.13, "1250, -2": 1300, "-15, -1": -20, "1249.9, -2": 1200.0,
             "7": 7, "0.0, 1": 0.0, "1.5, 400": 1.5, "1e-300, 2": 0.0, "5.0, -9999": 0.0}
    results = evaluate_all(f"round_half_up({arguments})" for arguments in cases)
    assert [result["repr"] for result in results] == [repr(value) for value in cases.values()]


def test_values_become_plain_json():
    code = ("from datetime import *\n{'d': date(2024, 1, 2), 5: (2.0, None), None: timedelta(3),"
            " (1, 2): datetime(2024, 1, 2, 3), True: timedelta(hours=36)}")
    assert evaluate(code)["value"] == {"d": "2024-01-02", "5": [2.0, None], "null": 3,
                                       "(1, 2)": "2024-01-02T03:00:00", "true": 1.5}
    assert [r["value"] for r in evaluate_all(["range(2)", "{1: 2}.keys()", "x = 1", ""])] == [
        [0, 1], [1], None, None]


def test_the_manual_lists_only_names_that_exist():
    rows = re.findall(r"^\| `?([\w-]+)`? \| [^|]*`([\w ]+)` \|$",
                      (ROOT / "docs/formula-language.md").read_text(), re.M)
    owners = {"Built-ins": "", "Exceptions": "", "math": "math.", "str": "''.", "list": "[].",
              "tuple": "().", "dict": "{}.", "float": "(1.0).", "date": "date(1, 1, 1).",
              "datetime": "datetime(1, 1, 1).", "timedelta": "timedelta()."}
    on_class = {"fromkeys", "fromisoformat", "fromordinal", "strptime"}
    names = [f"{owner}.{name}" if name in on_class else owners[owner] + name
             for owner, listed in rows if owner in owners for name in listed.split()]
    results = evaluate_all(f"from datetime import *\nfound = {name}" for name in names)
    assert len(names) > 150
    assert [name for name, result in zip(names, results) if result["status"] != "ok"] == []
