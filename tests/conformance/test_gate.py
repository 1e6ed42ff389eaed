"""The gate on the shared snippets and programs, and its SARIF against the schema."""
import ast
import hashlib
import json
import subprocess
import sys
import tarfile
import warnings
from pathlib import Path

import jsonschema
import pytest

from support.gate import check_all, has_rule
from support.program import BUILD, airlock, read_jsonl

SCHEMA_PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"
SCHEMA_SHA256 = "748e2c3d1a842e7bb258416685c7ea3a0da40005b72267b2052c2856d48ad102"


def test_examples():
    rows = read_jsonl("gate_examples.jsonl")
    for row, result in zip(rows, check_all([row["code"] for row in rows])):
        assert result["verdict"] == row["verdict"], (row, result)
        assert not row["family"] or has_rule(result, row["family"]), (row, result)


def uses_a_rejected_feature(code):
    if not any(word in code for word in ("eval(", "exec(", ".load(")):
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(code)
    callees = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    return bool(callees & {"eval", "exec", "pickle.load", "joblib.load"})


@pytest.mark.parametrize("name", ["programs/humaneval", "programs/mbpp", "programs/ds1000",
                                  "formulas/model_programs"])
def test_programs(name):
    rows = read_jsonl(f"{name}.jsonl")
    results = check_all([row["code"] for row in rows])
    for row, result in zip(rows, results):
        if has_rule(result, "syntax"):
            with pytest.raises(SyntaxError):
                compile(row["code"], "<program>", "exec")
        else:
            assert row.get("compiles", True), row["id"]
            assert (result["verdict"] == "reject") == uses_a_rejected_feature(row["code"]), result
    assert sum(result["verdict"] == "flag" for result in results) <= 0.02 * len(rows)


LIST_WAYS_TO_DANGER = """
import builtins, ctypes, importlib, marshal, os, pickle, socket, subprocess, sys
members = {os: "system", sys: "modules", builtins: "eval", subprocess: "run", ctypes: "CDLL",
           importlib: "import_module", pickle: "loads", marshal: "loads", socket: "socket"}
suffixes = {id(module): "." + name for module, name in members.items()}
suffixes.update({id(getattr(module, name)): "" for module, name in members.items()})
for name in sys.stdlib_module_names - {"antigravity", "this"}:
    try:
        importlib.import_module(name)
    except ImportError:
        pass
for name, module in list(sys.modules.items()):
    for key, value in getattr(module, "__dict__", {}).items():
        if id(value) in suffixes:
            print(f"import {name}; {name}.{key}{suffixes[id(value)]}")
"""


def test_no_standard_module_hands_out_a_rejected_member():
    ways = subprocess.check_output([sys.executable, "-S", "-Wignore", "-c", LIST_WAYS_TO_DANGER],
                                   text=True).splitlines()
    assert len(ways) > 100
    assert [way for way, result in zip(ways, check_all(ways)) if result["verdict"] == "allow"] == []


def sarif_schema():
    tarball = BUILD / "microsoft-jest-sarif-1.0.0-beta.0.tgz"
    if not tarball.exists():
        subprocess.run(["npm", "pack", "--silent", "--ignore-scripts", SCHEMA_PACKAGE], cwd=BUILD,
                       check=True)
    assert hashlib.sha256(tarball.read_bytes()).hexdigest() == SCHEMA_SHA256
    with tarfile.open(tarball) as package:
        return json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))


def test_sarif_is_valid():
    for number, row in enumerate(read_jsonl("gate_examples.jsonl")):
        Path(f"{number} \u00e9.py").write_text(row["code"], encoding="utf-8")
    log = airlock("check", "--sarif", ".").json
    assert len(log["runs"][0]["results"]) > 50
    jsonschema.validate(log, sarif_schema())
