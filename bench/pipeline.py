"""Times whole jobs on a GPU, each beside its peer or baseline. Exits with 1 if a bound is missed.

Needs SHADEKILN_TEST_ASSETS, about 30 GB of scratch space, and for "views" what
peers/nvdiffrast_views.py needs.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import machine

HERE = Path(__file__).parent


@dataclass
class Run:
    seconds: float
    host_mib: float
    out: Path
    limit: str


class Workloads:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build, self.scratch = build, scratch
        self.assets_folder = Path(os.environ["SHADEKILN_TEST_ASSETS"]).resolve()
        self.helmet = self.assets_folder / "bench/DamagedHelmet/DamagedHelmet.glb"
        self.bunny = [HERE / "views.yaml", *setting("objects.0.mesh", self.file("bench/bunny.ply"))]
        self.all_met = True

    def file(self, name: str) -> str:
        return str(self.assets_folder / name)

    def judge(self, what: str, value: float, least: float = 0, most: float = float("inf")) -> None:
        met = least <= value <= most
        self.all_met = self.all_met and met
        target = f"at least {least:g}" if most == float("inf") else f"from {least:g} to {most:g}"
        print(f"  {'ok  ' if met else 'MISS'} {what}: {value:.2f} ({target})", flush=True)

    def bench(self, pattern: str, **environment: str) -> dict[str, dict[str, Any]]:
        command = [str(self.build / "shadekiln-bench"), f"--benchmark_filter={pattern}"]
        output = subprocess.check_output(
            [*command, "--benchmark_format=json"],
            env=os.environ | environment,
            stderr=subprocess.DEVNULL,
        )
        return {row["name"].rsplit("/", 1)[0]: row for row in json.loads(output)["benchmarks"]}

    def render(self, *words: object) -> Run:
        """The whole command, into a fresh folder."""
        out = self.scratch / "out"
        shutil.rmtree(out, ignore_errors=True)
        command = [self.build / "shadekiln", "render", *words, "-o", out, "--device", "cuda"]
        start, peak = time.perf_counter(), 0.0
        with tempfile.TemporaryFile("w+") as log:
            process = subprocess.Popen(list(map(str, command)), stderr=log)
            while process.poll() is None:
                try:
                    peak = max(peak, machine.resident_mib(process.pid))
                    process.wait(0.05)
                except (OSError, subprocess.TimeoutExpired):
                    continue
            seconds = time.perf_counter() - start
            log.seek(0)
            messages = log.read()
        if process.returncode != 0:
            raise RuntimeError(messages)
        busy = [line.strip() for line in messages.splitlines() if line[4:7] == "%  "]
        return Run(seconds, peak, out, ", ".join(busy).replace("%  ", "% "))

    def views(self) -> None:
        script = [sys.executable, HERE / "peers/nvdiffrast_views.py", "--build", self.build]
        self.all_met = subprocess.call(list(map(str, script))) == 0 and self.all_met

    def compare_sizes(self, name: str, *job: object) -> tuple[float, int]:
        """Returns the baseline's rate, and our mean size."""
        folder = self.render(*job, "--views", 48).out / "rgb"
        size = statistics.mean(file.stat().st_size for file in folder.iterdir())
        baseline = self.bench("^png_baseline", SHADEKILN_BENCH_PNGS=str(folder))["png_baseline"]
        print(f"  {name}: {size / 1e3:.1f} kB, against {baseline['mean_bytes'] / 1e3:.1f}")
        self.judge("size over the baseline's", size / baseline["mean_bytes"], most=1.25)
        return baseline["images_per_second"], round(size)

    def sizes(self) -> None:
        light = {"type": "environment", "map": self.file("env/rooitou_park_1k.hdr")}
        park = [*setting("image.background", "environment"), *setting("lights", [light])]
        self.compare_sizes("helmet in a park", self.helmet, *park)
        self.compare_sizes("Spot in a park", self.file("bench/spot/spot.obj"), *park)

    def disk(self) -> None:
        baseline, size = self.compare_sizes("bunny", *self.bunny)
        frames = 300_000
        # The short runs come first, or they would write to pages that the long one had just freed.
        shards = [*self.bunny, "--format", "webdataset", "--profile"]
        fixed = self.render(*shards, "--views", 1).seconds
        tenth = self.render(*shards, "--views", frames // 10)
        run = self.render(*shards, "--views", frames)
        rate = frames / run.seconds
        print(f"  shards: {rate:,.0f} frames/s, against {baseline:,.0f}; {run.limit}")
        written = sum(file.stat().st_size for file in run.out.iterdir()) / run.seconds
        ceiling = machine.large_file_bytes_per_second(self.scratch / "large")
        print(f"  that is {written / 1e9:.2f} GB/s; one large file takes {ceiling / 1e9:.2f}")
        self.judge("seconds that it ran", run.seconds, least=5)
        self.judge("rate over the baseline's", rate / baseline, least=6)

        print(f"  a tenth of it: {tenth.seconds:.2f} s; one frame: {fixed:.2f} s")
        print(f"  host memory: {tenth.host_mib:.0f} MiB, then {run.host_mib:.0f}")
        growth = (run.seconds - fixed) / (tenth.seconds - fixed)
        self.judge("time beyond one frame's, for ten times the frames", growth, 7.5, 12.5)
        self.judge("memory for ten times the frames", run.host_mib / tenth.host_mib, most=1.1)
        self.loose_files(size)

    def loose_files(self, size: int) -> None:
        """The two sides take turns, and the better of each one's two runs counts."""
        frames, out = 100_000, self.scratch / "out"
        disk, ours = [], []

        def empty_the_disk() -> None:
            # Freeing a run's blocks takes seconds, which the next one must not be charged for.
            shutil.rmtree(out)
            os.sync()

        for workers in (4, os.cpu_count() or 1):
            empty_the_disk()
            disk.append(machine.file_creation_seconds(out, frames, size, workers))
            empty_the_disk()
            run = self.render(*self.bunny, "--views", frames)
            ours.append((run.seconds, run.seconds + machine.sync_seconds()))
        for name, runs in (("loose files", ours), ("creating files alone", disk)):
            rates = [
                f"{frames / synced:,.0f}/s ({frames / closed:,.0f})" for closed, synced in runs
            ]
            print(f"  {name}, until synced (and before): {', '.join(rates)}")
        share = min(synced for _, synced in disk) / min(synced for _, synced in ours)
        self.judge("rate over the disk's, both synced", share, least=0.7)

    def copies_of_helmet(self, count: int) -> Path:
        folder = self.scratch / f"helmets-{count}"
        folder.mkdir(exist_ok=True)
        for number in range(count):
            shutil.copyfile(self.helmet, folder / f"{number:04}.glb")
        return folder

    def asset_job(self, folder: Path) -> list[object]:
        meshes = setting("objects.0.mesh", {"each": f"{folder}/*.glb"})
        return [HERE / "assets.yaml", *meshes, "--format", "webdataset"]

    def assets(self) -> None:
        count = 1000
        folder = self.copies_of_helmet(count)
        os.sync()

        def loading_alone() -> float:
            rate: float = self.bench("^load_baseline")["load_baseline"]["assets_per_second"]
            print(f"  loading alone: {rate:.1f} assets/s")
            return rate

        def timed(name: str, *job: object, count: int = count) -> Run:
            run = self.render(*job)
            hours = 800_000 / count * run.seconds / 3600
            print(f"  {name}: {count / run.seconds:.1f} assets/s, {hours:.1f} hours for 800,000")
            return run

        # A shared host's speed drifts, so the baseline is taken on both sides.
        before = loading_alone()
        run = timed("the workload", *self.asset_job(folder))
        os.sync()
        baseline = (before + loading_alone()) / 2
        self.judge("rate over the baseline's", count / run.seconds / baseline, least=0.7)
        self.judge("peak host memory, in GB", run.host_mib * 2**20 / 1e9, most=8)
        print(f"    {timed('with --profile', *self.asset_job(folder), '--profile').limit}")
        with machine.gpu_held_to(4 * 10**9):
            run = timed("with 4 GB of the card free", *self.asset_job(folder))
        listed = (run.out / "manifest.jsonl").read_bytes().count(b"\n")
        self.judge("share of its frames that are there", listed / (24 * count), 1, 1)

    def sweep(self) -> None:
        rows = self.bench("^sweep/.*/cuda")
        lights, views = (rows[f"sweep/{name}/cuda"]["real_time"] for name in ("lights", "views"))
        print(f"  96 lights: {lights:.2f} ms; 96 views: {views:.2f} ms")
        self.judge("speed-up", views / lights, least=2)

    def start(self) -> None:
        cuda = min(machine.cuda_start_seconds() for _ in range(2))
        job = (self.file("bench/spot/spot.obj"), "--views", 1, "--size", 128)
        ours = min(self.render(*job).seconds for _ in range(2))
        print(f"  one small frame: {ours:.2f} s; starting CUDA: {cuda:.2f} s")
        self.judge("seconds beyond that", max(ours - cuda, 0), most=1)


def setting(key: str, value: object) -> list[str]:
    return ["--set", f"{key}={json.dumps(value)}"]


def main() -> int:
    names = ["views", "disk", "sizes", "assets", "sweep", "start"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--scratch", type=Path, help="a folder on the disk to be measured")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
        workloads = Workloads(arguments.build, Path(scratch))
        for name in arguments.only:
            print(name, flush=True)
            getattr(workloads, name)()
    return 0 if workloads.all_met else 1


if __name__ == "__main__":
    sys.exit(main())
