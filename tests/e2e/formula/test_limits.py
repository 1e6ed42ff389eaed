"""Each limit of the formula engine, just under it and just over it."""
import pytest

from support.formula import evaluate, evaluate_all

MIB = 1 << 20
RECURSE = "def f(n): return n and f(n - 1)\nf({} - 1)"
NEST = "a = 0\nb = 0\nfor _ in range({}):\n    a = [a]\n    b = [b]\n"

# what is evaluated, the largest number that passes, and what one more gives
LIMITS = {
    "steps": ("all(range(1, {}))", 20_000_000, "steps"),
    "call depth": (RECURSE, 200, "depth"),
    "nesting of the value": (NEST + "a", 100, "depth"),
    "nesting of what is printed": (NEST + "print(a)", 100, "depth"),
    "nesting of what is compared": (NEST + "a == b", 100, "depth"),
    "memory": ("len([0] * ({} * 65536))", 63, "memory"),
    "printed output": ("print('x' * ({} - 1))", MIB, "output"),
    "size of the value": ("'x' * {}", MIB, "output"),
    "size of one str()": ("len(str(['x' * ({} - 4)]))", MIB, "output"),
    "largest integer": ("2 ** 62 - 1 + 2 ** 62 + {}", 0, "error"),
    "smallest integer": ("(-2) ** 63 - {}", 0, "error"),
    "timedelta": ("from datetime import timedelta\ntimedelta({})", 106_751_991, "error"),
    "precision of a format": ("len(format(0.1, '.{}f'))", 1000, "error"),
    "number as text": ("float('0' * {})", 400, "error"),
    "strptime format": ("import datetime\ns = 'x' * {}\ndatetime.datetime.strptime(s, s)", 100,
                        "error"),
}

# Little code that would take very long or very much.
COSTLY = [
    "for a in range(10 ** 18): pass",
    "try:\n    for a in range(10 ** 18): pass\nexcept BaseException: pass",
    "def f(): f()\ntry: f()\nexcept BaseException: pass",
    "'x' * 10 ** 18",
    "[0] * 10 ** 18",
    "list(range(10 ** 18))",
    "s = 'x'\nfor _ in range(99): s += s",
    "f'{1:>999999999999}'",
    "'%0999999999d' % 1",
    "'x'.center(10 ** 18)",
    "('x' * 99999).replace('', 'y' * 99999)",
    "a = [1]\nfor _ in range(60): a = [a, a]\na",
    "a = [1]\nfor _ in range(60): a = [a, a]\nprint(a)",
    "a = (1,)\nfor _ in range(60): a = (a, a)\n{a: 1}",
    "a = []\na.append(a)\na == a",
    "k = [1]\nfor v in k: k.append(v)",
    "z = 'ab'\nfor _ in range(999): z = zip(z)\nlist(z)",
    "z = 'ab'\nfor _ in range(999): z = map(next, [z])\nlist(z)",
    "g = 'ab'\nfor _ in range(999): g = (v for v in g)\nlist(g)",
    "s = 'x' * 999999\nfor _ in range(10 ** 6): 'y' in s",
    "for _ in range(10 ** 9): round(1e-300, 310)",
    "for _ in range(10 ** 9): 1e308 % 3e-300",
]


@pytest.mark.parametrize("limit", LIMITS)
def test_limit(limit):
    code, most, status = LIMITS[limit]
    results = evaluate_all([code.format(most), code.format(most + 1)])
    assert [result["status"] for result in results] == ["ok", status]


def test_size_of_the_code():
    under, over = evaluate_all("1 #".ljust(size - 1, "x") + "\n" for size in (MIB, MIB + 1))
    assert (under["value"], over["findings"][0]["rule"]) == (1, "formula.size")


def test_memory_of_the_compiler():
    def chain(length):
        names = "".join(f" v{n}=0\n" for n in range(40_000))
        return "if 0: assert 0\n" + "elif 0: raise 0\n" * length + "else:\n" + names
    under, over = evaluate_all([chain(10), chain(400)])
    assert (under["status"], over["findings"][0]["rule"]) == ("ok", "formula.size")


def test_nesting_of_an_input():
    def nested(depth):
        return [nested(depth - 1)] if depth else 0
    results = evaluate_all({"code": "x", "vars": {"x": nested(depth)}} for depth in (100, 101))
    assert [result["status"] for result in results] == ["ok", "failed"]


def test_steps_of_a_trace():
    for count in (1000, 1001):
        result = evaluate(f"for a in range({count}): pass", trace=True)
        assert (len(result["trace"]), result["dropped"]) == (1000, count - 1000)


def test_findings():
    assert [len(evaluate("import os\n" * n)["findings"]) for n in (50, 51)] == [50, 50]


def test_costly_formulas_end_at_a_limit():
    for code, result in zip(COSTLY, evaluate_all(COSTLY)):
        assert result["status"] in ("steps", "depth", "memory", "output"), (code, result)
        assert result["hint"]


def test_long_and_deep_code_compiles():
    programs = ["+".join("1" * 2500), "-" * 2500 + "1", "0 if 0 else " * 900 + "3",
                "".join(f"v{n} = {n}\n" for n in range(5000)) + "v4999"]
    assert [result.get("value") for result in evaluate_all(programs)] == [2500, 1, 3, 4999]
