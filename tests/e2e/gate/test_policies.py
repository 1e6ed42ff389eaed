"""What a policy and a prelude change."""
from pathlib import Path

import pytest

from support.gate import check, check_all, policy, rules_of
from support.program import airlock


def assert_rules(expected, *options):
    results = check_all(list(expected), *options)
    assert {code: sorted(set(rules_of(result)))
            for code, result in zip(expected, results)} == expected


def test_imports_allow_and_deny():
    assert_rules({
        "import lifelines.utils\nfrom lifelines import *": [],
        "import lifelines2": ["import.unknown"],
        "from acme import public": [],
        "from acme import private": ["import.unknown"],
        "import sklearn.svm": ["import.denied"],
        "from scipy import stats": ["import.denied"],
        "import scipy\nscipy.stats.norm": ["import.denied"],
        "from scipy import signal": [],
        "import both": ["import.denied"],
    }, *policy("imports: {allow: [lifelines, acme.public, both],"
               " deny: [sklearn, scipy.stats, both]}"))


def test_allowing_an_import_leaves_its_named_members_judged():
    assert_rules({
        "import subprocess\nsubprocess.PIPE": [],
        "import subprocess\nsubprocess.run(x)": ["process.spawn"],
        "import os\nos.system(x)": ["process.spawn"],
        "import urllib.request": ["network.http"],
    }, "--allow-import", "subprocess", "--allow-import", "os", "--allow-import", "urllib")


CONSTRUCTS = {
    "assert": "assert x", "async": "async def f(): pass", "attribute": "x.y",
    "await": "async def f(): await x", "break": "for x in y: break", "call": "f()",
    "class": "class A: pass", "comprehension": "{x for x in y}", "continue": "for x in y: continue",
    "decorator": "@d\nclass A: pass", "def": "def f(): pass", "del": "del x",
    "for": "for x in y: pass", "fstring": "f'{x}'", "function": "lambda: 1",
    "generator": "(x for x in y)", "global": "global x", "if": "x if y else z",
    "import": "import math", "lambda": "[lambda: 1]", "match": "match x:\n  case 1: pass",
    "nonlocal": "def f(x):\n  def g(): nonlocal x", "raise": "raise x", "return": "def f(): return",
    "star_import": "from math import *", "subscript": "x[0]", "try": "try: x\nfinally: y",
    "walrus": "(x := 1)", "while": "while x: pass", "with": "with x: pass",
    "yield": "def f(): yield",
}


def test_each_construct_can_be_denied():
    options = policy("syntax: {deny: [%s]}" % ", ".join(CONSTRUCTS))
    *results, plain = check_all([*CONSTRUCTS.values(), "x = [1 + y]"], *options)
    for name, result in zip(CONSTRUCTS, results):
        assert any(found["message"].startswith(f'"{name}"') for found in result["findings"]), name
    assert plain["verdict"] == "allow"


def test_only_the_denied_constructs_are_refused():
    assert_rules({"def f(): pass\nfrom math import pi": [],
                  "async def f(): pass": ["syntax.denied"]},
                 *policy("syntax: {deny: [async, decorator, star_import, while]}"))


def test_a_rule_beats_its_family_and_the_base_policy():
    options = policy("extends: audit\n"
                     "rules: {environment: reject, eval: allow, eval.builtin: flag}")
    verdicts = {"os.getenv('A')": "reject", "eval(x)": "flag", "import pdb": "allow",
                "import ctypes": "flag", "x =": "reject"}
    assert [result["verdict"] for result in check_all(verdicts, *options)] == [*verdicts.values()]


CUSTOM = r"""
imports: {allow: [acme]}
custom_rules:
  - {id: acme.purge, symbol: "acme.db.purge*", action: reject, hint: "Use archive()."}
  - {id: acme.print, symbol: print, action: flag}
  - {id: acme.tool, symbol: discharge, action: flag}
  - {id: acme.environ, symbol: os.getenv, action: allow}
  - {id: acme.mrn, string: 'MRN-\d{8}', action: flag, hint: "No record numbers."}
"""


def test_custom_rules():
    assert_rules({
        "import acme.db as d\nf = d.purge_all\nf()": ["acme.purge"],
        "from acme.db import *\npurge()": ["acme.purge"],
        "from acme.db import purge as p": ["acme.purge"],
        "acme.db.purge()": ["acme.purge"],
        "import acme\ngetattr(acme.db, 'pur' + 'ge')": ["acme.purge"],
        "import acme\nacme.db.archive(); other.purge()": [],
        "print(1)": ["acme.print"],
        "def f(print): print(1)": [],
        "discharge(1)": ["acme.tool"],
        "import os\nos.getenv('A')": [],
        "x = 'see MRN-12345678'": ["acme.mrn"],
        "x = 'MRN-1234' + '5678'": ["acme.mrn"],
        "x = f'{y} MRN-12345678'": ["acme.mrn"],
        "x = 'MRN-1234567'  # MRN-12345678": [],
    }, *policy(CUSTOM))


def test_a_custom_finding_has_the_hint_and_not_the_string():
    found, = check("x = 'MRN-12345678' + 'a' + 'b'", *policy(CUSTOM))["findings"]
    assert found["hint"] == "No record numbers." and "12345678" not in str(found)


def test_a_pattern_that_runs_away_rejects():
    options = policy("custom_rules: [{id: a.b, string: '^(a|aa)+$', action: flag}]")
    assert rules_of(check("x = '%sb'" % ("a" * 60), *options)) == ["limit.work"]


def test_http_clients_pass_once_a_host_is_allowed():
    assert_rules({
        "import requests, ssl\nrequests.get(url)": [],
        "from urllib.request import urlopen\nurlopen('https://api.example.org/')": [],
        "pd.read_csv('https://api.example.org/a.csv')": [],
        "from urllib.request import urlopen\nurlopen('file:///etc/passwd')":
            ["filesystem.sensitive"],
        "import socket": ["network.socket"],
    }, *policy("network: {allow: ['api.example.org:443']}"))


PRELUDE = """
import subprocess as shell, some_unknown_package
from os import *
from os import path as paths
tools = {"run": shell.run}
NAME = "sys" + "tem"
def compile(report): return shell.run(report)
subprocess = load()
if flag:
    eval = None
"""


def test_a_prelude_is_learnt_but_not_judged():
    Path("prelude.py").write_text(PRELUDE)
    assert_rules({
        "compile(1); subprocess.run(); some_unknown_package.f(); paths.join('a')": [],
        "shell.run(x)": ["process.spawn"],
        "popen(x)": ["process.spawn"],
        "tools['run'](x)": ["process.spawn"],
        "getattr(paths.os, NAME)": ["process.spawn"],
        "eval(x)": ["eval.builtin"],
        "del compile\ncompile(x)": ["eval.builtin"],
        "shell = 1\nprint(shell)": [],
    }, "--prelude", "prelude.py")


@pytest.mark.parametrize("text", ["def f(:", None])
def test_a_bad_prelude_is_bad_input(text):
    if text:
        Path("prelude.py").write_text(text)
    done = airlock("check", "--json", "--prelude", "prelude.py", "-c", "x")
    assert done.code == 2 and "prelude" in done.json["error"]["message"]
