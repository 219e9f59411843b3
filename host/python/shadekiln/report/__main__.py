"""Runs the benchmarks and `verify`, and writes report.html with its JSON and CSV beside it."""

import argparse
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from shadekiln.__main__ import PROGRAMS
from shadekiln.bench_results import InputError, read_bench_results, read_json
from shadekiln.report.costs import cost_lines, write_csv
from shadekiln.report.markup import Markup
from shadekiln.report.page import write_page
from shadekiln.report.program import Program
from shadekiln.report.samples import collect_samples
from shadekiln.report.subsurface import TRUTH, subsurface_section


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="report", description=__doc__)
    default = Path(time.strftime("out/report-%Y%m%d-%H%M%S"))
    parser.add_argument("-o", "--output", type=Path, default=default, help="a new or empty folder")
    parser.add_argument("--model", action="append", default=[], help="only this one; may repeat")
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--repetitions", type=int, default=5, choices=range(1, 101), metavar="N")
    parser.add_argument(
        "--reuse", type=Path, metavar="FOLDER", help="an earlier report's measurements"
    )
    parser.add_argument("--build", type=Path, default=PROGRAMS, help="where the programs are")
    return parser.parse_args()


def make_report(arguments: argparse.Namespace) -> bool:
    """Returns whether `verify` passed."""
    out: Path = arguments.output
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty; choose another folder")
    program = Program(arguments.build, arguments.device)
    models = program.models(arguments.model)
    out.mkdir(parents=True, exist_ok=True)
    if arguments.reuse:
        for name in ("bench.json", "verify.json"):
            shutil.copyfile(arguments.reuse / name, out / name)
    else:
        print("Verifying the models...", file=sys.stderr)
        program.verify(arguments.model, out / "verify.json")
        print("Timing them...", file=sys.stderr)
        program.bench(
            [model["name"] for model in models], arguments.repetitions, out / "bench.json"
        )

    print("Drawing the page...", file=sys.stderr)
    verify = read_json(out / "verify.json", "models", "shadekiln verify")
    verified = {verdict["name"] for verdict in verify["models"]}
    models = [model for model in models if model["name"] in verified]
    bench = read_bench_results(out / "bench.json")
    lines = cost_lines(bench, [model["name"] for model in models])
    write_csv(lines, out / "costs.csv")
    with ThreadPoolExecutor(4) as pool:
        samples = list(pool.map(lambda model: collect_samples(program, model), models))
    subsurface = Markup()
    if any(model["name"] == TRUTH for model in models):
        subsurface = subsurface_section(program, bench, verify["gpu_checked"])
    page = write_page(models, verify, bench, lines, samples, subsurface)
    (out / "report.html").write_text(page, "utf-8")
    print(f"The report is {(out / 'report.html').resolve()}")
    return bool(verify["passed"])


def main() -> int:
    try:
        return 0 if make_report(parse_arguments()) else 1
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
