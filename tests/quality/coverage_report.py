"""Prints branch and line coverage by folder, from the profiles of a `make coverage` build."""
import collections
import json
import os
import subprocess
import sys
from pathlib import Path

build = Path(sys.argv[1])
merged = build / "merged.profdata"
subprocess.run(["llvm-profdata", "merge", "-sparse", "-o", merged, *build.glob("profiles/*")],
               check=True)
programs = [build / "airlock", build / "libairlock.so", *build.glob("helpers/airlock-parser*")]
exported = subprocess.run(
    ["llvm-cov", "export", "-summary-only", f"-instr-profile={merged}", programs[0],
     *(f"-object={program}" for program in programs[1:])], check=True, stdout=subprocess.PIPE)

totals = collections.defaultdict(collections.Counter)
for file in json.loads(exported.stdout)["data"][0]["files"]:
    folder = Path(os.path.relpath(file["filename"])).parts[0]
    for kind in ("branches", "lines"):
        totals[folder][kind] += file["summary"][kind]["count"]
        totals[folder][f"{kind} covered"] += file["summary"][kind]["covered"]

print(f"{'':<12}{'branches':>9}{'lines':>9}")
for folder, count in sorted(totals.items()):
    if folder not in ("build", "..") and count["branches"]:
        print(f"{folder:<12}{count['branches covered'] / count['branches']:>9.1%}"
              f"{count['lines covered'] / count['lines']:>9.1%}")
