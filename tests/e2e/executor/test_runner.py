"""The code runs as an ordinary script would, and its value and errors come back."""
import pytest

from support.executor import artifacts, both_levels, cold_and_warm, run, value

pytestmark = cold_and_warm

SCRIPTS = {
    "main": ("import sys, __main__\n[__name__, __main__.sys is sys, __doc__]",
             ["__main__", True, None]),
    "docstring": ('"""About."""\n__doc__', "About."),
    "pickle": ("""
        import dataclasses, pickle
        @dataclasses.dataclass
        class Point:
            x: "int"
        pickle.loads(pickle.dumps(Point(1)))""", {"x": 1}),
    "getsource": ("""
        import inspect
        class A: pass
        def f(): pass
        [inspect.getsource(A), inspect.getsource(f)]""", ["class A: pass\n", "def f(): pass\n"]),
    "future": ("from __future__ import annotations\nx: nowhere = 1\n__annotations__",
               {"x": "nowhere"}),
    "no future leaks in": ("x: int = 1\n__annotations__['x'] is int", True),
    "assertions are on": ("__debug__", True),
    "beside the script": ("import os\nos.path.dirname(__file__) == os.getcwd()", True),
    "cpu count": ("import os\nos.cpu_count()", 1),
    "long expression": (" + ".join(["1"] * 400), 400),
    "fork pool": ("""
        import multiprocessing
        def square(n): return n * n
        with multiprocessing.get_context("fork").Pool(2) as pool:
            squares = pool.map(square, range(3))
        squares""", [0, 1, 4]),
    "child sees packages": ("""
        import subprocess, sys
        flags = subprocess._args_from_interpreter_flags()
        subprocess.run([sys.executable, *flags, "-c", "import yaml"]).returncode""", 0),
    "file chores": ("""
        import os, pathlib, shutil, tempfile
        folder = pathlib.Path(tempfile.mkdtemp())
        (folder / "a").touch()
        os.chmod(folder / "a", 0o600)
        shutil.copytree(folder, "copy")
        os.rename("copy/a", "output/a")
        shutil.move("output/a", folder / "b")
        sorted(os.listdir(folder))""", ["a", "b"]),
    "signals": ("""
        import signal, subprocess
        child = subprocess.Popen(["sleep", "60"])
        child.terminate()
        child.wait()""", -15),
}


@both_levels
@pytest.mark.parametrize("name", SCRIPTS)
def test_scripts(name, level):
    code, expected = SCRIPTS[name]
    assert value(code, level=level) == expected


def test_a_spawned_child_has_the_script_its_variables_and_its_prelude(tmp_path):
    (tmp_path / "prelude.py").write_text("import math")
    assert value("""
        import multiprocessing
        def scaled(n): return math.floor(n * factor)
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                answer = pool.map(scaled, [1, 2])
        """, "--var", "factor=2.5", "--prelude", tmp_path / "prelude.py", "--result", "answer"
                 ) == [2, 5]


def test_unittest_main():
    result = run("""
        import unittest
        class Test(unittest.TestCase):
            def test_it(self): self.assertEqual(1, 2)
        unittest.main()""")
    assert (result["status"], result["exit_code"]) == ("error", 1)
    assert "self.assertEqual(1, 2)" in result["stderr"] and "FAILED" in result["stderr"]


def test_the_end_is_as_a_scripts(tmp_path):
    result = run("""
        import atexit, gzip, threading, time, zipfile
        atexit.register(print, "atexit")
        threading.Thread(target=lambda: (time.sleep(0.05), print("thread"))).start()
        text = open("a.txt", "w")
        text.write("never closed")
        packed = [gzip.open("b.csv.gz", "wt")]
        packed[0].write("a,b\\n")
        archive = zipfile.ZipFile("c.zip", "w")
        archive.writestr("d.txt", "e")
        """, "--out", tmp_path)
    assert result["stdout"] == "thread\natexit\n"
    sizes = {artifact["path"]: artifact["size"] for artifact in result["artifacts"]}
    assert sizes["a.txt"] == 12 and sizes["b.csv.gz"] > 30 and sizes["c.zip"] > 100


def test_a_forked_child_that_runs_to_the_end_reports_nothing():
    assert value("import os\nchild = os.fork()\nchild and os.wait()\n'parent' if child else 'child'"
                 ) == "parent"


@pytest.mark.parametrize("code, status, exit_code, error", [
    ("exit()", "ok", 0, None),
    ("import sys; sys.exit(256)", "ok", 0, None),
    ("import sys; sys.exit(3)", "error", 3, "SystemExit"),
    ("import sys; sys.exit('no data')", "error", 1, "SystemExit"),
    ("import os; os._exit(4)", "error", 4, "SystemExit"),
    ("import os; os.abort()", "error", None, "Signal"),
    ("raise KeyboardInterrupt", "error", 1, "KeyboardInterrupt"),
    ("raise MemoryError", "error", 1, "MemoryError"),
    ("def f(): f()\nf()", "error", 1, "RecursionError"),
    ("import os; os.closerange(0, 100); 1 / 0", "error", 1, "SystemExit"),
    ("class E(Exception):\n def __str__(self): 1 / 0\nraise E", "error", 1, "E"),
    ("files = []\nwhile True: files.append(open('/dev/null'))", "error", 1, "OSError"),
])
def test_endings(code, status, exit_code, error):
    result = run(code)
    assert (result["status"], result["exit_code"]) == (status, exit_code)
    assert (result["error"] or {}).get("type") == error


def test_a_traceback_has_the_users_lines_and_none_of_the_runners():
    error = run("""
        import json
        def load(text):
            return json.loads(text)
        try:
            load("{")
        except ValueError as cause:
            raise KeyError("é") from cause
        """)["error"]
    assert (error["type"], error["message"], error["line"]) == ("KeyError", "'é'", 7)
    assert "return json.loads(text)" in error["traceback"]
    assert "airlock" not in error["traceback"] and "<string>" not in error["traceback"]


def test_a_huge_message_is_cut():
    error = run("raise ValueError('é' * 10**6 + 'end')")["error"]
    assert len(error["message"].encode()) <= 64 << 10 and error["message"].endswith("éend")


@both_levels
@pytest.mark.parametrize("code, words", [
    ("import socket; socket.create_connection(('127.0.0.1', 9))", "no network"),
    ("open('input/new', 'w')", "read-only"),
    ("open('here.txt', 'w'); open('data/here.txt')", "here.txt"),
    ("import no_such_package", "not installed"),
    ("input('Name: ')", "input()"),
])
def test_hints(code, words, level):
    assert words in run(code, level=level)["error"]["hint"]


def test_plain_values():
    assert value("""
        import collections, datetime, decimal, enum, pathlib
        [(1, 2), {3, 1}, float("nan"), -float("inf"), decimal.Decimal("1.10"), 2**70, "é\\n",
         datetime.date(2024, 2, 29), datetime.datetime(2024, 1, 1, 12), range(2), True, None,
         {1: 2, None: 3, datetime.date(2024, 1, 1): 4}, collections.Counter("aa"),
         enum.Enum("E", "a").a, pathlib.PurePath("a/b")]
        """) == [[1, 2], [1, 3], None, None, 1.1, 2**70, "é\n", "2024-02-29", "2024-01-01T12:00:00",
                 [0, 1], True, None, {"1": 2, "null": 3, "2024-01-01": 4}, {"a": 2}, 1, "a/b"]


def test_numpy_and_pandas_values():
    assert value("""
        import numpy as np, pandas as pd
        frame = pd.DataFrame({"k": ["a", "b"], "n": [1, 2], "x": [0.5, None],
                              "at": pd.to_datetime(["2024-01-02", None])})
        [np.arange(4).reshape(2, 2), np.float32(0.1), np.int64(7), np.bool_(True), np.array(1.5),
         np.datetime64("2024-01-02"), frame, frame.groupby("k")[["n"]].sum(), frame.n,
         frame.columns]
        """) == [[[0, 1], [2, 3]], 0.1, 7, True, 1.5, "2024-01-02",
                 [{"k": "a", "n": 1, "x": 0.5, "at": "2024-01-02T00:00:00"},
                  {"k": "b", "n": 2, "x": None, "at": None}],
                 [{"k": "a", "n": 1}, {"k": "b", "n": 2}], {"0": 1, "1": 2}, ["k", "n", "x", "at"]]


@pytest.mark.parametrize("code, expected", [
    ("x = 1", None),
    ("None", None),
    ("b'a'", {"text": "b'a'"}),
    ("type", {"text": "<class 'type'>"}),
    ("'a' * 18", {"text": repr("a" * 18), "json": "a" * 18}),
    ("'a' * 19", {"text": "'" + "a" * 19, "truncated": True}),
    ("'é' * 19", {"text": "'" + "é" * 9, "truncated": True}),
])
def test_values_with_no_json_or_past_the_limit(code, expected):
    assert run(code, "--max-output", 20)["value"] == expected


def test_variables_are_as_pythons_json_reads_them():
    assert value("[repr(a), b]", "--var", "a=[NaN, 1e400, 12345678901234567890123]",
                 "--var", 'b={"k": "\\ud83d\\ude00"}'
                 ) == ["[nan, inf, 12345678901234567890123]", {"k": "😀"}]


def test_figures():
    result = run("""
        import os, matplotlib.pyplot as plt
        plt.plot([1]); plt.show()
        assert len(plt.gca().lines) == 1
        plt.title("Second"); plt.plot([2])
        assert (len(plt.gca().lines), plt.gca().get_title()) == (1, "Second")
        plt.show(); plt.savefig("saved.png")
        plt.figure(); plt.plot([3]); plt.close()
        plt.figure(); plt.bar([1], [1])
        plt.figure()
        """)
    assert (result["status"], result["stderr"]) == ("ok", "")
    assert artifacts(result) == ["figure-1.png", "figure-2.png", "saved.png"]
