"""Compares two runs of shadekiln-bench, and says which differences exceed the noise.

Make each with --benchmark_repetitions=5 --benchmark_out=FILE.
"""

import argparse
import math
import statistics
import sys
from pathlib import Path

from shadekiln.bench_results import BenchResults, InputError, Row, read_bench_results

# Repetitions share a process and a clock speed, so they understate how much separate runs differ.
LEAST_NOISE = 0.02
STANDARD_DEVIATIONS = 3
LEAST_REPETITIONS = 3
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def judge(before: Row, after: Row) -> tuple[float, float | None, str]:
    """The change in time, the noise, and a verdict."""
    times = [
        [run["real_time"] * SECONDS[run["time_unit"]] for run in row.repetitions]
        for row in (before, after)
    ]
    change = statistics.median(times[1]) / statistics.median(times[0]) - 1
    if min(map(len, times)) < LEAST_REPETITIONS:
        return change, None, f"unknown: the noise needs {LEAST_REPETITIONS} repetitions"
    spread = math.hypot(*(statistics.stdev(t) / statistics.mean(t) for t in times))
    noise = max(STANDARD_DEVIATIONS * spread, LEAST_NOISE)
    if abs(change) <= noise:
        return change, noise, "within noise"
    return change, noise, "SLOWER" if change > 0 else "FASTER"


def compare(before: BenchResults, after: BenchResults) -> list[str]:
    lines = []
    if before.context.get("gpu") != after.context.get("gpu"):
        lines.append(f"The GPUs differ: {before.context.get('gpu')}, {after.context.get('gpu')}")
    verdicts = []
    for name in {**before.rows, **after.rows}:
        if name not in before.rows or name not in after.rows:
            lines.append(
                f"{name:44} only in the {'first' if name in before.rows else 'second'} run"
            )
            continue
        change, noise, verdict = judge(before.rows[name], after.rows[name])
        noise_text = "?" if noise is None else f"{noise:.1%}"
        lines.append(f"{name:44} time {change:+7.1%}  noise {noise_text:>6}  {verdict}")
        verdicts.append(verdict)
    counts = f"{verdicts.count('SLOWER')} slower and {verdicts.count('FASTER')} faster"
    return [*lines, f"Of {len(verdicts)} benchmarks, {counts} by more than the noise."]


def main() -> int:
    parser = argparse.ArgumentParser(prog="compare-bench", description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    arguments = parser.parse_args()
    try:
        runs = [read_bench_results(file) for file in (arguments.before, arguments.after)]
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print("\n".join(compare(*runs)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
