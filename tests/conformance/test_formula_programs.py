"""Programs and expressions that models wrote give what CPython gave."""
from support.formula import evaluate_all
from support.program import read_jsonl


def test_model_programs_print_what_cpython_printed():
    rows = read_jsonl("formulas/model_programs.jsonl")
    results = evaluate_all(row["code"] for row in rows)
    wanted = {row["id"]: (row["fails"], row["stdout"]) for row in rows}
    found = {row["id"]: (result["status"] != "ok", result.get("stdout", ""))
             for row, result in zip(rows, results)}
    assert found == wanted


def test_expressions_give_cpythons_value_to_the_last_digit():
    rows = read_jsonl("formulas/expressions.jsonl")
    results = evaluate_all({"code": row["formula"], "vars": row["vars"]} for row in rows)
    assert [result.get("repr") for result in results] == [repr(r["python_value"]) for r in rows]
