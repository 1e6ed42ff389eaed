"""CKD-EPI 2021 over a million CSV rows, against pandas."""
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.measure import command, medians, peak_megabytes, report
from support.program import AIRLOCK

ROWS = 1_000_000
PANDAS = """
import sys
import numpy as np
import pandas as pd
table = pd.read_csv(sys.argv[1])
female = table["sex"] == "female"
ratio = table["Creatinine (umol/L)"] * 0.011312 / np.where(female, 0.7, 0.9)
table["value"] = (142 * np.minimum(ratio, 1) ** np.where(female, -0.241, -0.302)
                  * np.maximum(ratio, 1) ** -1.2 * 0.9938 ** table["age"]
                  * np.where(female, 1.012, 1))
table.to_csv(sys.stdout, index=False)
"""


def write_table(path, rows):
    pick = random.Random(1)
    with open(path, "w") as out:
        out.write("id,Creatinine (umol/L),age,sex\n")
        out.writelines(f"{row},{pick.uniform(40, 600):.1f},{pick.randint(18, 95)},"
                       f"{pick.choice(['female', 'male'])}\n" for row in range(rows))


def values(argv):
    lines = subprocess.run(argv, capture_output=True, text=True, check=True).stdout.splitlines()
    return [float(line.split(",")[4]) for line in lines[1:]]


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "patients.csv"
        ours = [AIRLOCK, "calc", "--formula", "ckd_epi_2021", "--csv", path]
        theirs = [sys.executable, "-c", PANDAS, path]
        write_table(path, 1000)
        pairs = zip(values(ours), values(theirs), strict=True)
        assert all(abs(a / b - 1) < 1e-12 for a, b in pairs)
        write_table(path, ROWS)
        airlock, pandas = medians([command(*ours), command(*theirs)], rounds=3)
        report("a million rows: airlock calc --csv", airlock, "s")
        report("a million rows: pandas reads, computes and writes", pandas, "s")
        report("pandas / airlock", pandas / airlock, "x", at_least=3)
        report("peak memory of airlock", peak_megabytes(*ours), "MB", at_most=32)
