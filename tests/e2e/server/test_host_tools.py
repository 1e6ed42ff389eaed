import time

from support.server import Stdio, value_of

CATCH = "try:\n    f()\nexcept ToolError as error:\n    said = str(error)\nsaid"


def test_a_call_reaches_the_client_and_its_result_comes_back(stdio):
    stdio.send(id="r", method="run", params={"code": "look(1, 'é', k=[None])", "tools": ["look"]})
    call = stdio.tool_call()
    assert call["method"] == "tool.call"
    assert call["params"] == {"run": "r", "name": "look", "args": [1, "é"], "kwargs": {"k": [None]}}
    stdio.send(id=call["id"], result={"a": 10 ** 25})
    assert value_of(stdio.result("r")) == {"a": 10 ** 25}


def test_the_clients_error_is_a_tool_error(stdio):
    id = stdio.start("run", code=CATCH, tools=["f"])
    stdio.send(id=stdio.tool_call()["id"], error={"code": 1, "message": "no such patient"})
    assert "no such patient" in value_of(stdio.result(id))


def test_a_final_tool_ends_the_run(stdio):
    result = stdio.run("done([1])\nprint('no')", tools=[{"name": "done", "final": True}])
    assert (value_of(result), result["final"], result["stdout"]) == ([1], True, "")


def test_a_tool_is_granted_for_one_run(stdio):
    session = stdio.session()
    stdio.run("kept = f", tools=["f"], session=session)
    assert stdio.run("kept()", session=session)["status"] == "error"
    assert not stdio.set_aside


def test_waiting_does_not_count_against_the_timeout(stdio):
    id = stdio.start("run", code="f()", tools=["f"], limits={"timeout": "1s"})
    call = stdio.tool_call()
    time.sleep(1.2)
    stdio.send(id=call["id"], result=1)
    assert value_of(stdio.result(id)) == 1


def test_a_run_that_waits_can_be_cancelled(stdio):
    id = stdio.start("run", code=CATCH, tools=["f"])
    call = stdio.tool_call()
    stdio.cancel(id)
    assert stdio.result(id)["status"] == "cancelled"
    stdio.send(id=call["id"], result="too late")


def test_the_wait_is_bounded():
    with Stdio("--tool-timeout", "100ms") as server:
        assert "did not answer within 100ms" in value_of(server.run(CATCH, tools=["f"]))


def test_an_oversized_answer_and_the_end_of_input_fail_the_call():
    with Stdio("--max-request", "10K") as server:
        id = server.start("run", code=CATCH, tools=["f"])
        server.send(id=server.tool_call()["id"], result="x" * 20000)
        assert "--max-request" in value_of(server.result(id))
        id = server.start("run", code=CATCH, tools=["f"])
        server.tool_call()
        server.stop()
        assert "closed" in value_of(server.result(id))


def test_runs_that_wait_lend_their_slots_up_to_a_limit():
    with Stdio("--max-concurrent", "1") as server:
        ids = [server.start("run", code="f()", tools=["f"]) for _ in range(65)]
        calls = [server.tool_call(id) for id in ids[:64]]
        assert value_of(server.run("'nested'")) == "nested"
        assert not server.set_aside, "the 65th must wait"
        for call in calls:
            server.send(id=call["id"], result=call["params"]["run"])
        server.send(id=server.tool_call(ids[64])["id"], result=ids[64])
        assert [value_of(server.result(id)) for id in ids] == ids


def test_there_are_none_over_http(http):
    failed = http.failure("run", code="f()", tools=["f"])
    assert failed.code == 400 and "HTTP" in failed.message
