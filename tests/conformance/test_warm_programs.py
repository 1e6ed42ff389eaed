"""The public exercises pass in the warm server's sandboxes, as they do in cold ones."""
from support.program import read_jsonl
from support.server import Stdio


def test_humaneval_and_mbpp_end_ok():
    rows = read_jsonl("programs/humaneval.jsonl") + read_jsonl("programs/mbpp.jsonl")
    with Stdio("--policy", "audit", "--timeout", "100s", "--max-concurrent", "2") as server:
        ids = {row["id"]: server.start("run", code=row["code"]) for row in rows}
        results = {name: server.result(id) for name, id in ids.items()}
    assert len(results) == 164 + 974
    assert {name: run["error"] for name, run in results.items() if run["status"] != "ok"} == {}
