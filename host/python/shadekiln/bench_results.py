"""Reads the JSON that shadekiln-bench writes."""

import json
import statistics
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


class InputError(Exception):
    """Bad usage or a bad file, with a message for the user."""


@dataclass
class Row:
    """One benchmark, with all its repetitions."""

    repetitions: list[dict[str, Any]] = field(default_factory=list)

    def values(self, counter: str) -> list[float]:
        return [float(run[counter]) for run in self.repetitions if counter in run]

    def median(self, counter: str) -> float | None:
        values = self.values(counter)
        return statistics.median(values) if values else None

    def spread(self, counter: str) -> float | None:
        """The standard deviation over the mean. One repetition has none."""
        values = self.values(counter)
        return statistics.stdev(values) / statistics.mean(values) if len(values) > 1 else None


@dataclass
class BenchResults:
    context: dict[str, Any]
    rows: dict[str, Row]
    skipped: set[str]


def read_json(file: Path, required_key: str, kind: str) -> dict[str, Any]:
    try:
        document = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {file}: {error}") from error
    if not isinstance(document, dict) or required_key not in document:
        raise InputError(f"{file} is not the JSON output of {kind}")
    return document


def read_bench_results(file: Path) -> BenchResults:
    document = read_json(file, "benchmarks", "shadekiln-bench")
    results = BenchResults(document.get("context", {}), {}, set())
    for run in document["benchmarks"]:
        name = run["run_name"].removesuffix("/manual_time")
        if run.get("error_occurred") or run.get("skipped"):
            results.skipped.add(name)
        elif run["run_type"] == "iteration":
            results.rows.setdefault(name, Row()).repetitions.append(run)
    return results
