"""Times the workload "views" through Python beside C++, and watches its memory over a long stream.

Needs a GPU, PyTorch, the installed package and SHADEKILN_TEST_ASSETS. Exits with 1 if Python has
under 90% of the rate, or if memory grows.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import shadekiln
import torch
from mesh_files import read_triangle_ply
from shadekiln.__main__ import PROGRAMS

JOB = Path(__file__).parent.parent / "views.yaml"
ASSETS = Path(os.environ["SHADEKILN_TEST_ASSETS"]).resolve() / "bench"
SPOT, BUNNY = ASSETS / "spot/spot.obj", ASSETS / "bunny.ply"


def views_of(mesh: Path, size: int, count: int) -> dict[str, object]:
    return {
        "objects.0.mesh": mesh,
        "image.width": size,
        "image.height": size,
        "cameras.0.sphere": count,
    }


def python_rate(mesh: Path, size: int, count: int, batch: int | None) -> float:
    """Like the benchmark's, it leaves out the first frames, for which the mesh is loaded."""
    frames, start = 0, 0.0
    for images in shadekiln.render(JOB, "cuda", batch, overrides=views_of(mesh, size, count)):
        frames += len(torch.from_dlpack(images["rgb"]))
        end = time.perf_counter()
        if not start and frames >= count // 8:
            start, count = end, count - frames
    return count / (end - start)


def compare_rates(scratch: Path) -> bool:
    """Only the default batches are judged, as those are what C++ is timed with."""
    meshes = {"spot": SPOT, "bunny": BUNNY, "bunny16": scratch / "bunny16.ply"}
    read_triangle_ply(BUNNY).split_in_four().split_in_four().write_ply(meshes["bunny16"])
    command = [str(PROGRAMS / "shadekiln-bench"), "--benchmark_filter=^views/.*cuda"]
    output = subprocess.check_output([*command, "--benchmark_format=json"])
    met = True
    for row in json.loads(output)["benchmarks"]:
        _, mesh, size = row["name"].split("/")[:3]
        native = row["frames_per_second"]
        own, fixed = (
            python_rate(meshes[mesh], int(size), round(native), batch) / native
            for batch in (None, 256)
        )
        print(
            f"{mesh} at {size}: {native:,.0f} frames/s in C++; Python has {own:.0%} of that, "
            f"and {fixed:.0%} with batch=256",
            flush=True,
        )
        met = met and own >= 0.9
    return met


def watch_memory() -> bool:
    """Over a million frames, with new draws for every eight, all of which are read."""
    overrides = views_of(SPOT, 128, 8) | {"variants": "endless", "objects.0.rotate": "random"}
    readings = []
    total = torch.zeros((), device="cuda")
    with shadekiln.render(JOB, "cuda", 250, overrides=overrides) as stream:
        for number, batch in zip(range(1, 4001), stream, strict=False):
            total += torch.from_dlpack(batch["rgb"]).sum() * len(
                batch["camera" if number % 8 == 0 else "key"]
            )
            if number % 400 == 0:
                free, whole = torch.cuda.mem_get_info()
                pages = int(Path("/proc/self/statm").read_text().split()[1])
                readings.append((pages / 256, (whole - free) / 2**20))
    met = True
    for name, mib in zip(("Host", "Device"), zip(*readings, strict=True), strict=True):
        print(f"{name} memory after each 100,000 frames, in MiB:", *map(round, mib))
        met = met and max(mib[5:]) <= 1.05 * max(mib[:5])
    return met


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if all([watch_memory(), compare_rates(Path(folder))]) else 1)
