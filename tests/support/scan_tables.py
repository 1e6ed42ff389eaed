"""Cells and tables for the CSV tests."""
import csv
import io

DATA_CELLS = [
    "-42", "+7", "-1e-07", "-2.5E+20", "-inf", "-Infinity", "-1234,5", "-.5", "-5.", "-3.2%",
    "-$1,200.00", "-€3", "-1 234,56 €", "-EUR 5", "-1'000", "-", "--", "+", "+/-", "-/-", "+ve",
    "+44 20 7946 0000", "+1-202-555-0100", "+1 (202) 555-0100 x12", "-1 days +23:00:00",
    "-1 day, 23:00:00", "-05:00", "-5 mmol/L", "-20°C", "-0.5 (-0.9 to -0.1)", "-0.42***",
    "-1.2 ± 0.3", "-1.5, -2.5", "-1+2j", " -3", "a=b", "a@example.org", "2024-01-02", "'=1+1", "",
    "Smith, J (MD)", 'said "ok"', "two\nlines", "Süd", "x" * 70,
]
FORMULA_CELLS = [
    "=1+1", "+1+1", "-1+1", "-2+3", "@SUM(1)", "=A1", "-A1", "+SUM(1,1)", "-1*2", "-(1)", "--1",
    "- bullet", "@team", "-1e3+1", "-1%+1", "-5 +SUM(1)", "-1+x|y!z", "-$A$1", '=T("a")', "-1&1",
    " =1+1", "\0=1+1", "  -A1", "-inf(1)", "+1234567+SUM(1)",
]
WIDE_FORMULA_CELLS = ["＝1+1", "＋A1", "－A1", "＠A1"]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def cells(text, separator):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def tangles(random, count):
    """Lines of quotes, separators and formulas in any order."""
    pieces = ['"', '"', '"', '""', ",", ",", ";", "\t", "\n", "\r\n", " ", "a", "=1+1", "=1+1",
              "-1"]
    return ["".join(random.choices(pieces, k=random.randint(2, 14))) + "\n" for _ in range(count)]
