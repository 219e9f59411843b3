"""The cost table: one line for each model, precision and device."""

import csv
from pathlib import Path

from shadekiln.bench_results import BenchResults, Row

KINDS = ("registers", "stream", "sample", "frame")
PRECISIONS = ("f64", "f32", "f16")
RATE = "evals_per_second"

Line = dict[str, str | float | None]


def cost_lines(results: BenchResults, models: list[str]) -> list[Line]:
    lines = []
    for device in ("cuda", "cpu"):
        for model in models:
            for precision in PRECISIONS:
                rows = {
                    k: results.rows.get(f"{k}/{model}/{precision}/{device}", Row()) for k in KINDS
                }
                if not any(row.repetitions for row in rows.values()):
                    continue
                line: Line = {"model": model, "precision": precision, "device": device}
                for kind, row in rows.items():
                    line[f"{kind}_per_second"] = row.median(RATE)
                    line[f"{kind}_spread"] = row.spread(RATE)
                line["bandwidth_share"] = rows["stream"].median("bandwidth_share")
                line["measured_bandwidth"] = rows["stream"].median("measured_bandwidth")
                line["registers"] = rows["registers"].median("registers")
                line["occupancy"] = rows["registers"].median("occupancy")
                line["card"] = results.context.get("gpu") if device == "cuda" else None
                lines.append(line)
    return lines


def write_csv(lines: list[Line], file: Path) -> None:
    def as_text(value: str | float | None) -> str | float | None:
        """A spreadsheet would run text that starts like a formula."""
        return f"'{value}" if isinstance(value, str) and value[:1] in "=+-@\t\r" else value

    with file.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(lines[0] if lines else [])
        writer.writerows(map(as_text, line.values()) for line in lines)
