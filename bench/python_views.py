"""Times the workload "views" through Python beside C++, and watches its memory over a long stream.

Needs a GPU, PyTorch, the installed package and SHADEKILN_TEST_ASSETS. Exits with 1 if Python has
under 90% of the rate, or if memory grows.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import machine
import shadekiln
import torch
from shadekiln.__main__ import PROGRAMS

JOB = Path(__file__).parent / "views.yaml"
MESHES = {"spot": "bench/spot/spot.obj", "bunny": "bench/bunny.ply"}


def views_of(mesh: str, size: int, count: int) -> dict[str, object]:
    return {
        "objects.0.mesh": Path(os.environ["SHADEKILN_TEST_ASSETS"]).resolve() / MESHES[mesh],
        "image.width": size,
        "image.height": size,
        "cameras.0.sphere": count,
    }


def python_rate(mesh: str, size: int, count: int, batch: int | None) -> float:
    """Like the benchmark's, it leaves out the first frames, for which the mesh is loaded."""
    frames, start = 0, 0.0
    for images in shadekiln.render(JOB, "cuda", batch, overrides=views_of(mesh, size, count)):
        frames += len(torch.from_dlpack(images["rgb"]))
        if not start and frames >= count // 8:
            start, count = time.perf_counter(), count - frames
        end = time.perf_counter()
    return count / (end - start)


def compare_rates() -> bool:
    command = [str(PROGRAMS / "shadekiln-bench"), "--benchmark_format=json"]
    output = subprocess.check_output(
        [*command, f"--benchmark_filter=^views/({'|'.join(MESHES)})/.*cuda"]
    )
    met = True
    for row in json.loads(output)["benchmarks"]:
        _, mesh, size = row["name"].split("/")[:3]
        native = row["frames_per_second"]
        own, fixed = (
            python_rate(mesh, int(size), round(native), batch) / native for batch in (None, 256)
        )
        print(
            f"{mesh} at {size}: {native:,.0f} frames/s in C++; Python has {own:.0%} of that, "
            f"and {fixed:.0%} with batch=256",
            flush=True,
        )
        met = met and own >= 0.9
    return met


def watch_memory() -> bool:
    """Over a million frames, each with its own draws, all of which are read."""
    overrides = views_of("spot", 128, 8) | {"variants": "endless", "objects.0.rotate": "random"}
    readings = []
    total = torch.zeros((), device="cuda")
    with shadekiln.render(JOB, "cuda", 250, overrides=overrides) as stream:
        for number, batch in zip(range(1, 4001), stream, strict=False):
            total += torch.from_dlpack(batch["rgb"]).sum() * len(batch["key"])
            if number % 400 == 0:
                free, whole = torch.cuda.mem_get_info()
                readings.append((machine.resident_mib(os.getpid()), (whole - free) / 2**20))
    met = True
    for name, mib in zip(("Host", "Device"), zip(*readings, strict=True), strict=True):
        print(f"{name} memory after each 100,000 frames, in MiB:", *map(round, mib))
        met = met and max(mib[5:]) <= 1.05 * max(mib[:5])
    return met


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    sys.exit(0 if all([compare_rates(), watch_memory()]) else 1)
