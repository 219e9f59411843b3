"""Compares Shadekiln's path tracer with Mitsuba 3's: their converged images, and their time to one
error.

Needs Mitsuba installed and SHADEKILN_TEST_ASSETS set. Exits with 1 if the images disagree.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mitsuba as mi
import numpy as np
from mesh_files import Floats
from mitsuba_scene import load_scene, render

ROOT = Path(__file__).resolve().parents[2]
RACED = ("cornell_box", "bunny_park")
SCENES = (*RACED, "metal", "glass", "textured", "wax")
SAMPLERS = ("independent", "multijitter", "ldsampler")
BLOCK = 16
NEARLY_BLACK = 0.01


class Comparison:
    def __init__(self, arguments: argparse.Namespace, name: str, folder: Path) -> None:
        self.arguments, self.name, self.folder = arguments, name, folder
        self.dataset = folder / str(arguments.samples)
        self.ours = self.render_ours(arguments.samples, seed=1)
        self.theirs = render(load_scene(self.dataset), arguments.samples, seed=1000)

    def render_ours(self, samples: int, seed: int) -> Floats:
        job, settings = ROOT / f"scenes/{self.name}.yaml", []
        if self.name == "bunny_park":
            job, assets = (
                ROOT / "bench/bunny_park.yaml",
                Path(os.environ["SHADEKILN_TEST_ASSETS"]).resolve(),
            )
            settings += [f"objects.0.mesh={json.dumps(str(assets / 'bench/bunny.ply'))}"]
            settings += [f"lights.0.map={json.dumps(str(assets / 'env/rooitou_park_1k.hdr'))}"]
        settings += [f"render.samples={samples}", f"seed={seed}", "outputs={radiance: npy}"]
        out = self.folder / str(samples)
        command = [
            self.arguments.build / "shadekiln",
            "render",
            job,
            "-o",
            out,
            f"--size={self.arguments.size}",
        ]
        command += [
            f"--device={self.arguments.device}",
            *(f"--set={setting}" for setting in settings),
        ]
        subprocess.run(command, check=True, capture_output=True)
        return np.asarray(np.load(next(out.glob("radiance/*"))), dtype=np.float64)

    def differences(self) -> tuple[float, float]:
        """The largest in a channel's mean, and in a channel of a block."""
        ours, theirs = block_means(self.ours, BLOCK), block_means(self.theirs, BLOCK)
        lit = theirs > NEARLY_BLACK
        means = ours.mean(axis=(0, 1)) / theirs.mean(axis=(0, 1))
        return float(np.abs(means - 1).max()), float(np.abs(ours[lit] / theirs[lit] - 1).max())

    def race(self) -> str:
        """Each renderer's error is measured against its own converged image."""
        device = self.arguments.device
        samples = 256 if device == "cuda" else 16
        target = error(self.render_ours(samples, seed=0), self.ours)
        command = [self.arguments.build / "shadekiln-bench", "--benchmark_format=json"]
        command += [f"--benchmark_filter=^paths/{self.name}/{device}"]
        output = subprocess.run(command, check=True, capture_output=True).stdout
        ours = 1 / json.loads(output)["benchmarks"][0]["frames_per_second"]

        times = {}
        for sampler in SAMPLERS:
            scene, points = load_scene(self.dataset, sampler), []
            for count in (samples, 4 * samples):
                render(scene, count)  # Compiles the kernel.
                start = time.perf_counter()
                image = render(scene, count)
                points.append(
                    (math.log(time.perf_counter() - start), math.log(error(image, self.theirs)))
                )
            (time0, error0), (time1, error1) = points
            times[sampler] = math.exp(
                time0 + (time1 - time0) * (math.log(target) - error0) / (error1 - error0)
            )
        best = min(times, key=lambda sampler: times[sampler])
        return (
            f"to an error of {target:.4f}: Shadekiln {ours * 1000:.1f} ms, "
            f"Mitsuba {times[best] * 1000:.1f} ms ({best}), {times[best] / ours:.2f} times; "
            f"with its default sampler {times['independent'] * 1000:.1f} ms"
        )


def block_means(image: Floats, side: int) -> Floats:
    count = len(image) // side
    return np.asarray(image.reshape(count, side, count, side, 3).mean(axis=(1, 3)))


def error(image: Floats, reference: Floats) -> float:
    """The root of the mean relative squared error."""
    return float(np.sqrt(np.mean((image - reference) ** 2 / (reference**2 + 0.01))))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu"])
    parser.add_argument("--size", type=int, default=512, help="the race needs 512")
    parser.add_argument("--samples", type=int, default=8192, help="of a converged image")
    parser.add_argument(
        "--save", type=Path, help="a folder for Mitsuba's images of our own scenes, as 8 x 8 means"
    )
    parser.add_argument("--scene", action="append", choices=SCENES, help="only this; may repeat")
    arguments = parser.parse_args()
    mi.set_variant("cuda_ad_rgb" if arguments.device == "cuda" else "scalar_rgb")

    agreed, size = True, arguments.size
    for name in arguments.scene or SCENES:
        with tempfile.TemporaryDirectory() as folder:
            # Walks are slow, and Mitsuba's too noisy for blocks to be judged: it finds a light
            # behind a smooth boundary only by chance.
            arguments.size = min(size, 48) if name == "wax" else size
            comparison = Comparison(arguments, name, Path(folder))
            in_mean, in_block = comparison.differences()
            agreed &= in_mean <= 0.01 if name == "wax" else in_mean <= 0.003 and in_block <= 0.03
            print(f"{name}: means within {in_mean:.2%}, blocks within {in_block:.2%}", flush=True)
            if name in RACED and arguments.size == 512:
                print(f"{name}: {comparison.race()}", flush=True)
            if arguments.save and name != "bunny_park":
                np.save(
                    arguments.save / f"mitsuba_{name}.npy",
                    block_means(comparison.theirs, arguments.size // 8),
                )
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
