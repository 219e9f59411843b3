"""Times the default command and the path tracer, and compares two builds at equal error.

Needs SHADEKILN_TEST_ASSETS.
"""

import argparse
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

HERE = Path(__file__).parent
Settings = dict[str, Any]
Pictures = NDArray[np.float64]


@dataclass
class Program:
    build: Path
    device: str
    size: int
    out: Path

    def render(self, source: Path, settings: Settings, layout: str = "folder") -> float:
        """Returns the whole command's seconds."""
        shutil.rmtree(self.out, ignore_errors=True)
        command = [self.build / "shadekiln", "render", source, "-o", self.out, "--format", layout]
        command += [f"--device={self.device}", f"--size={self.size}"]
        command += [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
        start = time.perf_counter()
        result = subprocess.run(list(map(str, command)), capture_output=True, check=False)
        if result.returncode != 0:
            raise RuntimeError(result.stderr.decode())
        return time.perf_counter() - start

    def pictures(self, source: Path, settings: Settings, output: str) -> Pictures:
        self.render(source, settings)
        read = np.load if output == "radiance" else lambda file: np.asarray(Image.open(file)) / 255
        frames = map(json.loads, (self.out / "manifest.jsonl").read_text().splitlines())
        return np.array([read(self.out / frame["files"][output]) for frame in frames], np.float64)


@dataclass
class Point:
    error: float
    seconds: float


class Workload(ABC):
    """One build's run of a job, at any number of samples."""

    samples: int

    @abstractmethod
    def error(self, samples: int) -> float: ...

    @abstractmethod
    def frame_seconds(self, samples: int) -> float: ...

    def frame_seconds_to(self, error: float, known: Point) -> float:
        """Interpolated, on logarithmic axes, between the two powers of two round it. `known` is
        what `samples` gave."""
        fewer = self.samples if known.error > error else self.samples // 2
        errors = {
            n: known.error if n == self.samples else self.error(n) for n in (fewer, 2 * fewer)
        }
        while errors[2 * fewer] > error:
            fewer *= 2
            errors[2 * fewer] = self.error(2 * fewer)
            if errors[2 * fewer] > 0.9 * errors[fewer]:
                raise RuntimeError(f"the error stays at {errors[fewer]:.3e} as the samples rise")
        while errors[fewer] < error and fewer > 1:
            fewer //= 2
            errors[fewer] = self.error(fewer)
        share = math.log(error / errors[fewer]) / math.log(errors[2 * fewer] / errors[fewer])
        less, more = (
            known.seconds if n == self.samples else self.frame_seconds(n)
            for n in (fewer, 2 * fewer)
        )
        return less * math.pow(more / less, share)


class Assets(Workload):
    """`shadekiln render FOLDER`.

    An asset's error is that of 8-bit sRGB over grey, on its own pixels in three views, against the
    same build's converged pictures. A geometric mean of those stands for their mean PSNR.
    """

    samples = 64
    VIEWS = 24

    def __init__(self, program: Program, folder: Path, copies: Path, converged: int) -> None:
        self.program, self.folder, self.copies, self.converged = program, folder, copies, converged
        self.settings: Settings = {}
        self.assets = sorted(folder.rglob("*.gl[bt]*"))
        self.cameras = {"cameras": [{"orbit": 3, "azimuth": 30, "elevation": 20}]}

    @cached_property
    def references(self) -> Pictures:
        # A job file's estimator is the unbiased one in every build.
        job = self.program.out.with_suffix(".json")
        objects = [{"mesh": {"each": list(map(str, self.assets))}, "normalize": True}]
        render = {"samples": self.converged, "bounces": 4}
        job.write_text(json.dumps({"seed": 7, "render": render, "objects": objects} | self.cameras))
        return self.program.pictures(job, {}, "rgb")

    def errors(self, samples: int) -> list[float]:
        settings = self.settings | self.cameras | {"render.samples": samples}
        seen, right = self.program.pictures(self.folder, settings, "rgb"), self.references
        over_grey = [(rgba[..., :3] - 0.5) * rgba[..., 3:] for rgba in (seen, right)]
        squares = np.split((over_grey[0] - over_grey[1]) ** 2, len(self.assets))
        covered = np.split(right[..., 3] > 0, len(self.assets))
        return [float(part[own].mean()) for part, own in zip(squares, covered, strict=True)]

    def error(self, samples: int) -> float:
        return statistics.geometric_mean(self.errors(samples))

    def frame_seconds(self, samples: int) -> float:
        settings = self.settings | {"render.samples": samples}
        frames = self.VIEWS * len(list(self.copies.rglob("*.gl[bt]*")))
        return self.program.render(self.copies, settings, "webdataset") / frames


@dataclass
class Scene(Workload):
    """A job file. The error is the mean relative squared error of its radiance."""

    program: Program
    job: Path
    settings: Settings
    samples: int
    converged: int

    def radiance(self, samples: int, seed: int) -> Pictures:
        settings = {"render.samples": samples, "seed": seed, "outputs": {"radiance": "npy"}}
        return self.program.pictures(self.job, self.settings | settings, "radiance")

    @cached_property
    def reference(self) -> Pictures:
        return self.radiance(self.converged, seed=7)

    def error(self, samples: int) -> float:
        squares = (self.radiance(samples, seed=0) - self.reference) ** 2
        return float(np.mean(squares / (self.reference**2 + 0.01)))

    def frame_seconds(self, samples: int) -> float:
        """Without what the command takes to start and to load."""

        def seconds(frames: int) -> float:
            settings = self.settings | {"render.samples": samples, "variants": frames}
            return self.program.render(self.job, settings, "none")

        start, frames = seconds(1), 1
        while (more := seconds(1 + frames) - start) < 1:
            frames = math.ceil(frames * 1.5 / max(more, 0.05))
        return more / frames


def point_lights(count: int) -> list[Settings]:
    """Of every colour and of the same sum, in a shell over the scene."""
    draw, lights = random.Random(0), []
    for _ in range(count):
        direction = np.array([draw.gauss(0, 1), abs(draw.gauss(0, 1)), draw.gauss(0, 1)])
        position = direction / np.linalg.norm(direction) * draw.uniform(2, 4)
        intensity = [draw.uniform(0, 80 / count) for _ in "rgb"]
        lights.append({"type": "point", "position": position.tolist(), "intensity": intensity})
    return lights


class Benchmarks:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments, self.scratch = arguments, scratch
        self.files = Path(os.environ["SHADEKILN_TEST_ASSETS"]).resolve()
        builds = [arguments.build, *([arguments.baseline] if arguments.baseline else [])]
        self.programs = [
            Program(build, arguments.device, arguments.size, scratch / "out") for build in builds
        ]

    @cached_property
    def assets(self) -> list[Assets]:
        folder, copies = self.scratch / "assets", self.scratch / "copies"
        for source in self.arguments.assets or [
            self.files / "mix",
            self.files / "bench/DamagedHelmet",
        ]:
            shutil.copytree(source, folder / source.name)
        for number in range(self.arguments.copies):
            shutil.copytree(folder, copies / str(number))
        return [
            Assets(program, folder, copies, self.arguments.converged) for program in self.programs
        ]

    @cached_property
    def baseline_of_assets(self) -> tuple[list[float], float]:
        return self.assets[1].errors(Assets.samples), self.assets[1].frame_seconds(Assets.samples)

    def report_assets(self, settings: Settings) -> None:
        def report(name: str, errors: list[float], seconds: float) -> None:
            decibels = -10 * np.log10(errors)
            rate = 1 / (Assets.VIEWS * seconds)
            print(f"  {name}: {rate:.2f} assets/s, {seconds * 1e3:.2f} ms a frame")
            print(f"    {decibels.mean():.2f} dB; by asset, {np.round(decibels, 1).tolist()}")

        ours = self.assets[0]
        ours.settings = settings
        errors, seconds = ours.errors(ours.samples), ours.frame_seconds(ours.samples)
        report("this build", errors, seconds)
        known = Point(statistics.geometric_mean(errors), seconds)
        if self.arguments.baseline:
            errors, seconds = self.baseline_of_assets
            report("baseline", errors, seconds)
            ratio = seconds / ours.frame_seconds_to(statistics.geometric_mean(errors), known)
            print(f"  at equal error, {ratio:.2f} times as fast")

    def report_scene(self, name: str, make: Callable[[Program], Scene]) -> None:
        scenes = [make(program) for program in self.programs]
        # Both are judged by the baseline's picture: its noise adds to both errors alike, and a bias
        # counts against this build.
        scenes[0].reference = scenes[-1].reference
        points = [
            Point(each.error(each.samples), each.frame_seconds(each.samples)) for each in scenes
        ]
        for build, point in zip(("this build", "baseline"), points, strict=False):
            print(f"  {name}, {build}: {point.seconds * 1e3:.1f} ms, error {point.error:.3e}")
        if self.arguments.baseline:
            ratio = points[1].seconds / scenes[0].frame_seconds_to(points[1].error, points[0])
            print(f"  at equal error, {ratio:.2f} times as fast")

    def default(self) -> None:
        self.report_assets({})

    def unbiased(self) -> None:
        self.report_assets({"render.estimator": "unbiased"})

    def paths(self) -> None:
        samples = (16, 256) if self.arguments.device == "cpu" else (256, 4096)
        box, park = HERE.parent / "scenes/cornell_box.yaml", HERE / "bunny_park.yaml"
        files = {
            "objects.0.mesh": str(self.files / "bench/bunny.ply"),
            "lights.0.map": str(self.files / "env/rooitou_park_1k.hdr"),
        }
        self.report_scene("Cornell box", lambda program: Scene(program, box, {}, *samples))
        self.report_scene("bunny in a park", lambda program: Scene(program, park, files, *samples))

    def lit_by(self, count: int, program: Program) -> Scene:
        job = self.scratch / f"lights-{count}.yaml"
        lights = f"lights: {json.dumps(point_lights(count))}\n"
        job.write_text((HERE / "many_lights.yaml").read_text() + lights)
        return Scene(program, job, {}, samples=16, converged=64)

    def lights(self) -> None:
        self.report_scene("256 lights", lambda program: self.lit_by(256, program))
        for count in (32, 256, 2048):
            scene = self.lit_by(count, self.programs[0])
            print(f"  {count} lights: {scene.frame_seconds(scene.samples) * 1e3:.2f} ms")


def main() -> None:
    names = ["default", "unbiased", "paths", "lights"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the program is")
    parser.add_argument("--baseline", type=Path, help="another build's folder, to compare with")
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--assets", nargs="+", type=Path, help="folders of your own glTF files")
    parser.add_argument("--copies", type=int, default=5, help="of the assets, in the timed command")
    parser.add_argument("--converged", type=int, default=4096, help="samples of their references")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks = Benchmarks(arguments, Path(scratch))
        for name in arguments.only:
            print(name, flush=True)
            getattr(benchmarks, name)()


if __name__ == "__main__":
    main()
