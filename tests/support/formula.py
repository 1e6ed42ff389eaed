"""Evaluates formulas with the engine and with CPython, many at a time."""
import ast
import contextlib
import io
import json
import math
import subprocess
import warnings

from support.program import BUILD


def evaluate_all(requests):
    """Each request is source code, or a dict as tests/drivers/formula_batch.c reads it."""
    lines = [json.dumps({"code": r} if isinstance(r, str) else r) + "\n" for r in requests]
    done = subprocess.run([BUILD / "tests/drivers/formula_batch"], input="".join(lines).encode(),
                          capture_output=True, timeout=600)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(results) == len(lines)
    return results


def evaluate(code, **request):
    return evaluate_all([{"code": code, **request}])[0]


def cpython(code):
    """What this interpreter makes of `code`, in the shape of the engine's results."""
    printed = io.StringIO()
    names = {"__name__": "__main__", "math": math}
    try:
        with warnings.catch_warnings(), contextlib.redirect_stdout(printed):
            warnings.simplefilter("ignore")
            tree = ast.parse(code)
            last = tree.body.pop().value if isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, "formula", "exec"), names)
            value = last and eval(compile(ast.Expression(last), "formula", "eval"), names)
    except Exception as error:
        return {"status": "error", "type": type(error).__name__, "stdout": printed.getvalue()}
    return {"status": "ok", "repr": repr(value), "stdout": printed.getvalue()}


def agrees(ours, theirs):
    return all(ours.get(key) == value for key, value in theirs.items())


def declines(ours, theirs):
    """Whether the engine stopped with an error of its own, having printed nothing different."""
    return ours["status"] != "ok" and theirs["stdout"].startswith(ours.get("stdout", ""))
