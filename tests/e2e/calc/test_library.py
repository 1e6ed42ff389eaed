"""The library's formulas against their published rules."""
import math
import re
from pathlib import Path

import pytest

from support.calc import evaluate_all
from support.program import ROOT, airlock


def read_cases():
    text = Path(__file__).with_name("thresholds.txt").read_text().replace("\\\n", "")
    formula = patient = None
    for line in text.splitlines():
        words = line.split()
        if not words or line.startswith("#"):
            continue
        if not line.startswith(" "):
            formula, patient = words[0], dict(word.split("=") for word in words[1:-2])
            yield formula, patient, words[-1]
            continue
        for name in words[0].split(","):
            for word in words[1:]:
                value, expected = re.fullmatch(r"([^{]*):(.*)", word).groups()
                yield formula, {**patient, name: value}, expected


def agrees(result, expected):
    if expected == "error":
        return result["status"] == "error" and result["error"]["type"] != "NameError"
    if re.fullmatch(r"\d{4}-\d\d-\d\d", expected):
        return result.get("value") == expected
    return result.get("value") == pytest.approx(eval(expected), rel=1e-7, abs=1e-12)


@pytest.fixture(scope="module")
def library():
    return {entry["name"]: entry for entry in airlock("calc", "--list", "--json").json["formulas"]}


def test_each_formula_at_its_thresholds():
    cases = list(read_cases())
    results = evaluate_all([{"formula": name, "vars": given} for name, given, _ in cases])
    wrong = [(case, result.get("value"), result["error"])
             for case, result in zip(cases, results) if not agrees(result, case[2])]
    assert not wrong


def test_the_thresholds_reach_every_input_of_every_formula(library):
    tested = {(name, key) for name, given, _ in read_cases() for key in given}
    declared = {(name, entry["name"]) for name in library for entry in library[name]["inputs"]}
    assert {name for name, _ in declared - tested} == {"framingham_hard_chd"}  # tested below


@pytest.mark.parametrize("sex, treated, smoker, smoker_by_age, oldest", [
    ("male", 0.241549, 12.096316, -2.84367, 70), ("female", 0.420251, 13.07543, -2.996945, 78)])
def test_framingham_hazard_ratios(sex, treated, smoker, smoker_by_age, oldest):
    patient = {"age": 55, "sex": sex, "total_cholesterol": 213, "hdl": 50, "systolic": 120}
    changes = [{}, {"treated_hypertension": True}, {"smoker": True},
               {"age": 79}, {"age": 79, "smoker": True}]
    risks = [result["value"] for result in evaluate_all(
        [{"formula": "framingham_hard_chd", "vars": {**patient, **change}} for change in changes])]
    log_hazards = [math.log(-math.log(1 - risk / 100)) for risk in risks]
    assert log_hazards[1] - log_hazards[0] == pytest.approx(treated)
    assert log_hazards[2] - log_hazards[0] == pytest.approx(smoker + smoker_by_age * math.log(55))
    assert log_hazards[4] - log_hazards[3] == pytest.approx(
        smoker + smoker_by_age * math.log(oldest))
    # The ATP III point tables give this man 11 points, or 8%, and this woman 13 points, or 2%.
    assert risks[0] == pytest.approx({"male": 8, "female": 2}[sex], abs=1.5)


def test_every_formula_is_described_in_full(library):
    assert len(library) == len(list((ROOT / "rules" / "formulas").iterdir())) >= 55
    for entry in library.values():
        assert entry["title"] and entry["variant"] and entry["source"] and entry["inputs"]
        for declared in entry["inputs"]:
            assert declared["description"]
            assert declared["type"] != "number" or declared["range"][0] < declared["range"][1]


def test_public_signatures(library):
    for signature in ["bmi weight height", "ckd_epi_2021 creatinine age sex",
                      "mean_arterial_pressure systolic diastolic", "qtc_bazett qt heart_rate",
                      "corrected_calcium calcium albumin", "fib4 age ast alt platelets",
                      "ldl_friedewald total_cholesterol hdl triglycerides"]:
        name, *inputs = signature.split()
        assert [entry["name"] for entry in library[name]["inputs"]] == inputs


def test_the_manual_names_every_formula(library):
    manual = (ROOT / "docs" / "formulas.md").read_text()
    assert [name for name in library if f"`{name}`" not in manual] == []
