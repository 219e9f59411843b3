"""Shows that the cost stays flat over 10,000 small assets and over 100,000 tiny frames.

Exits with 1 if the time for each item or the memory grows by more than its
allowance, or if a broken asset is not listed.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from machine import device_mib, resident_mib

MEMORY_ALLOWANCE = 1.1
TIME_ALLOWANCE = 1.25  # Other work on a machine moves a time by more than it moves memory.
BROKEN_EVERY = 100
VIEWS = 4


@dataclass
class Reading:
    seconds: float
    frames: int
    host_mib: float
    device_mib: float


def write_assets(folder: Path, count: int) -> set[str]:
    """Vases of 400 to 1,600 triangles, no two alike. Returns the names of the broken ones."""
    folder.mkdir()
    broken = set()
    for number in range(count):
        around, rows = 10 + number % 31, 21
        lines = []
        for row in range(rows):
            radius = 1.2 + math.sin(number + row * (0.1 + number % 7 / 20))
            for step in range(around):
                turn = 2 * math.pi * step / around
                lines.append(
                    f"v {radius * math.sin(turn):.4f} {row / 5} {radius * math.cos(turn):.4f}"
                )
        for corner in range((rows - 1) * around):
            beside = corner - corner % around + (corner + 1) % around
            lines.append(f"f {corner + 1} {beside + 1} {beside + around + 1} {corner + around + 1}")
        name = f"{number:06}.obj"
        if number % BROKEN_EVERY == BROKEN_EVERY // 2:
            lines.append(("f 1 2 999999", "v nan 0 0", "f 1")[number // BROKEN_EVERY % 3])
            broken.add(name)
        (folder / name).write_text("\n".join(lines) + "\n")
    return broken


def watch(command: list[str], out: Path, on_gpu: bool) -> list[Reading]:
    process = subprocess.Popen([*command, "-o", str(out)], stderr=subprocess.DEVNULL)
    readings, frames, offset = [], 0, 0
    while process.poll() is None:
        time.sleep(0.02)
        try:
            with (out / "manifest.jsonl").open("rb") as manifest:
                manifest.seek(offset)
                news = manifest.read()
            frames, offset, now = frames + news.count(b"\n"), offset + len(news), time.monotonic()
            readings.append(
                Reading(now, frames, resident_mib(process.pid), device_mib() if on_gpu else 0)
            )
        except OSError:
            continue  # It has not begun, or has just ended.
    if process.returncode not in (0, 3):
        sys.exit(f"{' '.join(command)} exited with {process.returncode}")
    return readings


def is_flat(title: str, readings: list[Reading], frames_per_item: int) -> bool:
    """Compares memory with its peak over the first tenth, and the rest's halves in time."""
    total = readings[-1].frames
    start, middle, end = (
        next(i for i, r in enumerate(readings) if r.frames >= total * share)
        for share in (0.1, 0.54, 0.98)
    )

    def milliseconds(first: Reading, last: Reading) -> float:
        return (
            1000 * frames_per_item * (last.seconds - first.seconds) / (last.frames - first.frames)
        )

    early, late = (
        milliseconds(readings[start], readings[middle]),
        milliseconds(readings[middle], readings[end]),
    )
    print(f"{title}: {early:.3f} ms each, then {late:.3f} ms")
    flat = late <= early * TIME_ALLOWANCE
    for kind in ("host_mib", "device_mib"):
        level, peak = (max(getattr(r, kind) for r in readings[: last + 1]) for last in (start, end))
        print(f"  {kind}: {level:.0f} after the first tenth, and at most {peak:.0f}")
        flat = flat and peak <= level * MEMORY_ALLOWANCE
    return flat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    arguments = parser.parse_args()
    render = [str(arguments.build / "shadekiln"), "render", f"--device={arguments.device}"]
    on_gpu = arguments.device == "cuda"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        broken = write_assets(folder / "assets", 10_000)
        options = [f"--views={VIEWS}", f"--size={128 if on_gpu else 16}", "--set=render.samples=4"]
        command = [*render, str(folder / "assets"), *options, "--format=webdataset"]
        flat = is_flat("10,000 assets", watch(command, folder / "out", on_gpu), VIEWS)
        lines = map(json.loads, (folder / "out/skipped.jsonl").read_text().splitlines())
        listed = {Path(line["asset"]).name for line in lines if line["reason"]}
        others = len(listed - broken)
        print(f"  {len(listed & broken)} of {len(broken)} broken ones listed, and {others} others")

        job = {
            "variants": 100_000,
            "image": {"width": 16, "height": 16},
            "render": {"samples": 1, "shadows": False},
            "objects": [{"shape": "cube", "rotate": "random", "scale": {"uniform": [0.2, 0.6]}}],
            "lights": [{"type": "directional", "from": [1, 1, 1]}],
            "cameras": [{"distance": 3}],
            "outputs": {"rgb": "png", "instance": "png16", "boxes": "json"},
        }
        (folder / "job.json").write_text(json.dumps(job))
        command = [*render, str(folder / "job.json"), "--format=webdataset", "--batch=512"]
        flat = is_flat("100,000 frames", watch(command, folder / "tiny", on_gpu), 1) and flat
    return 0 if flat and listed == broken else 1


if __name__ == "__main__":
    sys.exit(main())
