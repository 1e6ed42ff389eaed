"""Inputs, quantities and the trace."""
import pytest

from support.formula import evaluate, evaluate_all

CREATININE = {"x": [97.0, "umol/L"]}


def test_inputs_are_the_names_read_before_they_have_a_value():
    code = ("import math\nk = 2\nweight = weight / k\ndef f(a): return a * k * height\n"
            "if flag: z = 1\nelse: z = 2\nf(z) + round(max) + math.pi + id")
    assert evaluate(code)["inputs"] == {"weight": False, "flag": True, "max": False, "id": True,
                                        "height": True}


def test_all_missing_inputs_are_named_at_once():
    result = evaluate("def f(): return c\nd = 1\n(a if given else b) + f() + d", vars={"given": 1})
    assert result["type"] == "NameError"
    assert result["message"] == "names 'a', 'b', 'c' are not defined"


def test_a_missing_input_cannot_be_caught_and_taken_for_zero():
    assert evaluate("try: y = x\nexcept Exception: y = 0\ny")["type"] == "NameError"


def test_an_input_may_have_the_name_of_a_built_in():
    assert evaluate("max - min + id", vars={"max": 5, "min": 3, "id": 1})["value"] == 3
    assert evaluate("max(a, 1)", vars={"max": 5, "a": 3})["value"] == 3


def test_each_run_starts_afresh():
    code = "p['k'].append(1)\nn += 1\nprint(n)\nif n > 2: late = 1\np, n"
    result = evaluate(code, vars={"p": {"k": [], "t": "é"}, "n": 1}, runs=3)
    assert (result["value"], result["stdout"]) == ([{"k": [1], "t": "é"}, 2], "2\n")


@pytest.mark.parametrize("value", [float("nan"), [float("inf")], 2 ** 63])
def test_an_input_that_no_formula_can_hold_is_refused(value):
    assert evaluate("x", vars={"x": value})["status"] == "failed"


def test_a_quantity_is_of_no_use_until_it_is_converted():
    uses = ["x + 1", "2 * x", "-x", "x > 1", "x == 97", "1 if x else 0", "min(x, 1)", "abs(x)",
            "float(x)", "int(x)", "round(x)", "math.log(x)", "sum([x])", "x in [97]", "{x: 1}",
            "f'{x:.1f}'", "'%d' % x", "x[0]", "x.lower()", "isinstance(x, float)", "[x] == [97]",
            "x in range(99)", "try: x / 1\nexcept Exception: pass"]
    results = evaluate_all({"code": code, "quantities": CREATININE} for code in uses)
    assert {code: result.get("type") for code, result in zip(uses, results)} == dict.fromkeys(
        uses, "UnitError")
    assert all("convert(" in result["hint"] for result in results)


def test_convert_takes_a_quantity_however_it_was_written():
    code = "[convert(v, 'mg/dL', 'creatinine') for v in (x, *labs)]"
    labs = ["97 µmol/L", {"value": 97, "unit": "umol/L"}]
    result = evaluate(code, quantities=CREATININE, vars={"labs": labs})
    assert result["value"] == [pytest.approx(97 / 88.4, rel=1e-3)] * 3


def test_convert_never_guesses():
    calls = ["convert(x, 'mg/dL')", "convert(x, 'kg')", "convert(x, 'furlongs')",
             "convert(97, 'mg/dL')", "convert('<0.5 mg/dL', 'mg/dL')"]
    results = evaluate_all({"code": code, "quantities": CREATININE} for code in calls)
    assert [result.get("type") for result in results] == ["UnitError"] * len(calls)


def test_a_quantity_may_be_passed_on_and_shown():
    result = evaluate("print(x)\nx if x is not None else 0", quantities=CREATININE)
    assert (result["value"], result["stdout"]) == ({"value": 97, "unit": "umol/L"}, "97.0 umol/L\n")


def test_the_trace_has_conversions_branches_and_values():
    code = ("m = convert(h, 'm')\ndef half(v): return v / 2\nif m > 2: t = 1\n"
            "elif (m >\n      1): t, u = half(3), [n for n in 'a']\n1 if t else 0")
    assert evaluate(code, quantities={"h": [150.0, "cm"]}, trace=True)["trace"] == [
        ["convert", 1, "150.0 cm", "1.5 m"], ["assign", 1, "m", "1.5"],
        ["branch", 3, "m > 2", "False"], ["branch", 4, "m > 1", "True"],
        ["return", 2, "half", "1.5"], ["assign", 5, "t", "1.5"], ["assign", 5, "u", "['a']"],
        ["branch", 6, "t", "True"]]


def test_a_long_or_endless_value_is_cut_short_in_the_trace():
    trace = evaluate("a = 'é' * 999\nb = []\nb += [b]", trace=True)["trace"]
    assert all(len(step[3]) < 210 and step[3].endswith("...") for step in (trace[0], trace[2]))
