"""Every MedCalc-Bench case is in bounds, or is listed with the reason why it should not be."""
from pathlib import Path

import pytest

from support.calc import evaluate_all
from support.medcalc import FORMULAS, in_bounds, request_for
from support.program import airlock, read_jsonl


def listed_outcomes(file):
    """What the library gives for each listed case: a value, or "error"."""
    text = Path(__file__).with_name("medcalc_disagreements.txt").read_text()
    rows = [line.split() for line in text.splitlines() if line.startswith(f"  {file} ")]
    return {int(case): outcome
            for row in rows for case, outcome in (word.split(":") for word in row[1:])}


def outcome_of(result):
    value = result["value"]
    return "error" if result["error"] else value if isinstance(value, str) else f"{value:.4g}"


@pytest.mark.parametrize("file", ["medcalc", "medcalc_verified"])
def test_cases(file):
    described = airlock("calc", "--list", "--json").json["formulas"]
    library = {entry["name"]: entry for entry in described}
    cases = read_jsonl(f"formulas/{file}.jsonl")
    assert {case["calculator_id"] for case in cases} == set(FORMULAS)
    results = evaluate_all([request_for(case, library) for case in cases])
    disagreements = {case["id"]: outcome_of(result) for case, result in zip(cases, results)
                     if not in_bounds(case, result["value"])}
    assert disagreements == listed_outcomes(file)
