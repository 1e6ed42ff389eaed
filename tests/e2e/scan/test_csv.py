import csv
import itertools
import random

from support.scan import assert_all_clean, assert_verdicts, scan_each, scan_one
from support.scan_tables import (DATA_CELLS, FORMULA_CELLS, WIDE_FORMULA_CELLS, cells, table,
                                 tangles)


def test_ordinary_tables_pass_however_they_were_saved():
    rows = [["Title"], [], ["ID", "BMI"], *([cell, cell, "z", cell] for cell in DATA_CELLS), []]
    assert_all_clean("csv", [
        table(rows, delimiter=separator, lineterminator=end, quoting=quoting).encode(encoding)
        for separator, end, quoting, encoding in itertools.product(
            ",;\t", ["\n", "\r\n", "\r"], [csv.QUOTE_MINIMAL, csv.QUOTE_ALL],
            ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be", "utf-32"])])


def test_first_cells_that_look_like_signatures_pass():
    assert_all_clean("csv", ["BMI,a\n", "MZ,DZ\n", "ID;Patient\n1;2\n", "sep=;\na;b\n", "<5,a\n"])


def test_full_width_numbers_pass():
    assert_all_clean("csv", ["-０.５,－１２,＋３．５\n"])


def test_wide_text_whose_bytes_resemble_triggers_passes():
    assert_all_clean("csv", ["丽水市,中国\n上海,丽\n".encode("utf-16")])


def test_a_formula_gets_an_apostrophe_and_nothing_else_changes():
    formulas = FORMULA_CELLS + WIDE_FORMULA_CELLS
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"):
        def saved(prefix):
            return [table([[prefix + cell, "é😀", prefix + cell], ["-1"] * 30]).encode(encoding)
                    for cell in formulas]
        assert [result.output for result in scan_each("csv", saved(""))] == saved("'")


def test_cells_are_judged_under_every_separator():
    expected = ['x,"y;\'=1+1;"\n', 'x,"y\n\'=1+1"\n', "a,\t'=1+1\n", "a\r'=1+1", "a;b,'=1\n",
                'a,""\'=1+1\n', '"a"x,",\'=1+1,"\n', '"never closed\n\'=1+1\n',
                'a;"b,",\'=1,"\n', "sep=|\na|'=1+1\n", "a;'-1,5+SUM(1)\n", "a,'-\tSUM(1)\n"]
    results = scan_each("csv", [text.replace("'", "") for text in expected])
    assert [result.output.decode() for result in results] == expected


def test_quotes_protect_where_every_reader_honours_them():
    assert_all_clean("csv", ['x,"a,=b"\n', '"a\n=b"\n', 'x,"""=b"""\n', 'x;"a;=b"\n'])


def test_quotes_protect_no_more_than_a_spreadsheet_cell_holds():
    short, long = scan_each("csv", ['"' + "a" * size + ',=1"' for size in (32762, 32763)])
    assert (short.verdict, long.verdict) == ("clean", "sanitized")


def test_only_dangerous_cells_change():
    generator = random.Random(5)
    tables = [[[generator.choice(DATA_CELLS if generator.random() < 0.9 else FORMULA_CELLS)
                for _ in range(5)] for _ in range(20)] for _ in range(90)]
    separators = ",;\t" * 30
    results = scan_each("csv", [table(rows, delimiter=s) for rows, s in zip(tables, separators)])
    for rows, separator, result in zip(tables, separators, results):
        assert cells(result.output.decode(), separator) == [
            ["'" + cell if cell in FORMULA_CELLS else cell for cell in row] for row in rows]


def test_no_reading_of_a_tangle_has_a_formula():
    texts = tangles(random.Random(1), 400)
    for text, result in zip(texts, scan_each("csv", texts)):
        output = result.output.decode()
        assert output.replace("'", "") == text
        assert [cell for separator in ",;\t" for row in cells(output, separator) for cell in row
                if cell.lstrip().startswith("=")] == [], text


def test_a_formula_is_found_at_every_offset_of_a_large_file():
    text = "".join("a" * length + ",-1.5,-2+3,-4\n" for length in range(1, 1100))
    assert scan_one("a.csv", text).output == text.replace("-2+3", "'-2+3").encode()


def test_an_edit_that_would_change_the_files_type_blocks():
    shifted = scan_one("a.csv", b"=1,\0,a,WEBPVP8\n")
    assert (shifted.verdict, shifted.rules) == ("blocked", {"csv.formula", "file.mismatch"})


def test_findings_name_the_cell_but_not_its_text():
    result = scan_one("a.csv", 'a;b;c\n"x\ny";1,5;=private\n@b;2;3\n')
    assert result.places == ["row 2, column 3", "row 3, column 1"]
    assert "private" not in str(result.findings)


def test_findings_are_capped_and_the_rest_counted():
    under, over = scan_each("csv", ["=1\n" * 100, "=1\n" * 101])
    assert (len(under.findings), under.entry.get("findings_omitted", 0)) == (100, 0)
    assert (len(over.findings), over.entry["findings_omitted"]) == (100, 1)
    assert over.output == b"'=1\n" * 101


def test_what_a_spreadsheet_would_open_as_something_else_is_blocked():
    assert_verdicts("blocked", {
        "sylk.csv": ("ID;P\nC;X1;Y1;E1+1\nE\n", "file.mismatch"),
        "page.csv": ("<html><table><td>=1+1", "file.mismatch"),
        "separator.csv": ("sep=x\nax=1\n", "file.mismatch"),
        "marked.csv": ("a".encode("utf-16") + b"\n=SUM(1)", "file.mismatch"),
        "two-readings.csv": ("a,b\n".encode("utf-16-le") * 9 + b"\n=1+1\n", "file.mismatch"),
    })
