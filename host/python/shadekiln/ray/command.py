"""Renders a dataset on a Ray cluster, or on a new local one. The same command again resumes."""

import argparse
import json
import signal
import sys
from dataclasses import asdict

from shadekiln._core import InputError
from shadekiln._job import AssetLimits, JobSource
from shadekiln.ray.driver import render_dataset


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="shadekiln ray", description=__doc__)
    parser.add_argument("input", help="a job, a mesh or a folder of meshes, on shared storage")
    parser.add_argument("-o", "--output", required=True, help="the dataset's folder, on it too")
    parser.add_argument("--address", help="the cluster's, as in head:6379 or auto")
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--shards", type=int, metavar="N", help="how many parts to give out")
    parser.add_argument("--gpus", type=int, metavar="N", help="how many to use, or to ask for")
    parser.add_argument("--workers-per-gpu", type=int, default=1, metavar="N")
    shared = parser.add_argument_group("as for `shadekiln render`")
    shared.add_argument("--views", metavar="N")
    shared.add_argument("--size", metavar="N")
    shared.add_argument("--model", metavar="NAME")
    shared.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    shared.add_argument("--format", default="folder", metavar="NAME")
    shared.add_argument("--asset-seconds", type=float, metavar="S")
    shared.add_argument("--asset-memory", type=int, metavar="MIB")
    for flag in (
        "allow-outside-files",
        "allow-device-change",
        "update",
        "allow-build-change",
        "json",
    ):
        shared.add_argument(f"--{flag}", action="store_true")
    return parser.parse_args()


def main() -> int:
    given = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report = render_dataset(
            JobSource(given.input, None, given.set, given.views, given.size, given.model),
            given.output,
            format=given.format,
            device=given.device,
            address=given.address,
            shards=given.shards,
            gpus=given.gpus,
            workers_per_gpu=given.workers_per_gpu,
            limits=AssetLimits(given.asset_seconds, given.asset_memory, given.allow_outside_files),
            allow_device_change=given.allow_device_change,
            update=given.update,
            allow_build_change=given.allow_build_change,
        )
    except KeyboardInterrupt:
        print("error: stopped; the same command goes on from here", file=sys.stderr)
        return 1
    except (InputError, OSError, RuntimeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    print(
        f"Rendered {report.rendered} of {report.frames} frames in {report.seconds:.2f} s; "
        f"the dataset is in {given.output}",
        file=sys.stderr,
    )
    if report.skipped_assets:
        print(f"Assets skipped: {report.skipped_assets}", file=sys.stderr)
    if given.json:
        print(json.dumps(asdict(report)))
    return 3 if report.skipped_assets else 0
