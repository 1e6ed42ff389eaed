"""A whole task, as an agent would play it over HTTP."""
from io import BytesIO

import openpyxl

from support.server import Http, contents_of, file, value_of


def lab_workbook():
    book = openpyxl.Workbook()
    book.active.append(["patient", "potassium"])
    for i in range(60):
        book.active.append([f"P{i}", {7: 9.1, 41: 1.2}.get(i, 4 + i % 5 / 10)])
    book.save(saved := BytesIO())
    return saved.getvalue()


def test_from_an_uploaded_workbook_to_a_chart_and_a_workbook():
    with Http("--preload", "pandas", "--timeout", "2m", token="t") as server:
        session = server.session(files=[file("labs.xlsx", lab_workbook())])

        def step(code):
            return server.run(code, session=session)

        loaded = step("import pandas as pd\nlabs = pd.read_excel('labs.xlsx')\nlen(labs)")
        assert value_of(loaded) == 60
        assert step("labs['Potassium']")["error"]["type"] == "KeyError"
        outliers = step("k = labs.potassium\nfound = labs[(k - k.median()).abs() > 2]\nfound")
        assert [row["patient"] for row in value_of(outliers)] == ["P7", "P41"]
        [chart] = step("k.plot()")["artifacts"]
        [workbook] = step("found.to_excel('outliers.xlsx', index=False)")["artifacts"]
    assert chart["path"] == "figure-1.png" and contents_of(chart).startswith(b"\x89PNG")
    assert list(openpyxl.load_workbook(BytesIO(contents_of(workbook))).active.values) == [
        ("patient", "potassium"), ("P7", 9.1), ("P41", 1.2)]
