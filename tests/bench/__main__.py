"""Runs tests/bench/bench_NAME.py for each NAME given, or all of them."""
import importlib
import sys
from pathlib import Path

for name in sys.argv[1:] or sorted(p.stem[6:] for p in Path(__file__).parent.glob("bench_*.py")):
    print(f"\n{name}", flush=True)
    importlib.import_module(f"bench.bench_{name}").main()
