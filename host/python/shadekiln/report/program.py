"""Runs the built programs."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadekiln.bench_results import InputError

Floats = NDArray[np.float64]


class Program:
    def __init__(self, build: Path, device: str) -> None:
        self.build = build.resolve()
        self.device = device

    def run(self, name: str, *arguments: str, allowed: tuple[int, ...] = (0,)) -> str:
        try:
            done = subprocess.run([self.build / name, *arguments], capture_output=True, text=True)
        except OSError as error:
            raise InputError(f"cannot run {self.build / name}: {error.strerror}") from error
        if done.returncode not in allowed or (done.returncode != 0 and not done.stdout):
            raise InputError(f"{name} {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout

    def models(self, names: list[str]) -> list[dict[str, Any]]:
        """All of them if `names` is empty."""
        queries = [[name] for name in names] or [[]]
        return [
            m for q in queries for m in json.loads(self.run("shadekiln", "models", *q, "--json"))
        ]

    def verify(self, names: list[str], result: Path) -> None:
        options = [f"--model={name}" for name in names]
        output = self.run(
            "shadekiln", "verify", "--json", "--device", self.device, *options, allowed=(0, 1)
        )
        result.write_text(output)

    def bench(self, names: list[str], repetitions: int, result: Path) -> None:
        devices = "cuda|cpu" if self.device == "auto" else self.device
        rows = f"(stream|registers|sample|frame)/({'|'.join(names)})"
        if "random_walk" in names:
            rows += "|subsurface"
        self.run(
            "shadekiln-bench",
            f"--benchmark_filter=^({rows})/.*/({devices})/",
            f"--benchmark_repetitions={repetitions}",
            "--benchmark_min_time=0.01",
            f"--benchmark_out={result}",
        )

    def eval(self, model: str, lights: Floats, view: Floats, *options: str) -> Floats:
        """The mean over the channels, in the shape of `lights` without its last axis."""
        flat = lights.reshape(-1, 3)
        views = np.broadcast_to(view, lights.shape).reshape(-1, 3)
        with tempfile.TemporaryDirectory() as folder:
            given, result = Path(folder, "in.npy"), Path(folder, "out.npy")
            np.save(given, np.hstack([flat, views]))
            self.run(
                "shadekiln", "eval", model, f"--directions={given}", f"--output={result}", *options
            )
            values: Floats = np.load(result).mean(axis=1).reshape(lights.shape[:-1])
        return values

    @contextmanager
    def rendered(self, job: dict[str, Any]) -> Iterator[list[dict[str, Path]]]:
        """Each frame's files."""
        with tempfile.TemporaryDirectory() as folder:
            file, out = Path(folder, "job.json"), Path(folder, "out")
            file.write_text(json.dumps(job))
            self.run("shadekiln", "render", str(file), "-o", str(out), "--device", self.device)
            entries = map(json.loads, (out / "manifest.jsonl").read_text().splitlines())
            yield [{name: out / path for name, path in e["files"].items()} for e in entries]

    def render(self, job: dict[str, Any]) -> list[bytes]:
        """Each frame's PNG."""
        with self.rendered(job) as frames:
            return [frame["rgb"].read_bytes() for frame in frames]

    def render_with_radiance(self, job: dict[str, Any]) -> tuple[bytes, Floats]:
        with self.rendered(job) as (frame,):
            return frame["rgb"].read_bytes(), np.load(frame["radiance"]).astype(np.float64)
