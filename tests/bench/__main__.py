"""Runs the benchmarks that are named, or all of them. Each also runs alone, with options of its own."""

import subprocess
import sys

BENCHMARKS = (
    "against_peer",
    "everyday",
    "guard",
    "compute",
    "scale",
    "agent_calls",
    "steps",
    "composition",
    "engines",
    "systems",
    "dashboard",
)

ended = [subprocess.run([sys.executable, "-m", f"tests.bench.{name}"]) for name in sys.argv[1:] or BENCHMARKS]
sys.exit(any(item.returncode for item in ended))
