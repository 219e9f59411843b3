"""Times GGX in f32, streamed from memory, in Shadekiln, PyTorch and torch.compile on one card."""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

PAIRS = 1 << 26
Planes = tuple[Tensor, ...]


def ggx(light: Tensor, view: Tensor, specular: Tensor, roughness: Tensor) -> Planes:
    """Directions are three planes each, as Shadekiln streams them."""
    lx, ly, lz = light
    vx, vy, vz = view
    x, y, z = lx + vx, ly + vy, lz + vz
    length2 = x * x + y * y + z * z
    alpha2 = roughness**4
    d = alpha2 * (length2 / (x * x + y * y + alpha2 * z * z)) ** 2 / math.pi
    masking = vz * torch.sqrt(alpha2 + (1 - alpha2) * lz * lz)
    masking = masking + lz * torch.sqrt(alpha2 + (1 - alpha2) * vz * vz)
    lobe = torch.where((lz > 0) & (vz > 0), d * 0.5 * lz / masking, 0.0)
    edge = (1 - 0.5 * torch.sqrt(length2)) ** 5
    return tuple((f0 + (1 - f0) * edge) * lobe for f0 in specular)


def evaluations_per_second(function: Callable[[], Planes]) -> float:
    seconds = []
    for _ in range(12):
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        function()  # Keeps the GPU busy while the timed call is queued.
        start.record()
        function()
        stop.record()
        stop.synchronize()
        seconds.append(float(start.elapsed_time(stop)) / 1000)
    return PAIRS / statistics.median(seconds[2:])


def check_same_function(program: Path, light: Tensor, view: Tensor, values: Planes) -> None:
    count = 10_000
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder, "in.npy"), Path(folder, "out.npy")
        np.save(given, torch.cat([light[:, :count], view[:, :count]]).T.cpu().numpy())
        command = [str(program), "eval", "ggx", "--directions", str(given), "-o", str(result)]
        subprocess.run(command, check=True, capture_output=True)
        np.testing.assert_allclose(values[0][:count].cpu(), np.load(result)[:, 0], rtol=1e-3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    build = parser.parse_args().build
    command = [str(build / "shadekiln-bench"), "--benchmark_filter=^stream/ggx/f32/cuda"]
    output = subprocess.run([*command, "--benchmark_format=json"], check=True, capture_output=True)
    rates = {"Shadekiln": json.loads(output.stdout)["benchmarks"][0]["evals_per_second"]}

    directions = torch.randn(2, 3, PAIRS, device="cuda")
    directions[:, 2].abs_()
    light, view = directions / directions.norm(dim=1, keepdim=True)
    arguments = (light, view, torch.ones(3, device="cuda"), torch.tensor(0.5, device="cuda"))
    compiled = torch.compile(ggx)
    check_same_function(build / "shadekiln", light, view, compiled(*arguments))
    rates["PyTorch"] = evaluations_per_second(lambda: ggx(*arguments))
    rates["torch.compile"] = evaluations_per_second(lambda: compiled(*arguments))

    print(torch.cuda.get_device_name())
    for name, rate in rates.items():
        print(f"{name:14}{rate / 1e9:7.1f} G evaluations/s")


if __name__ == "__main__":
    main()
