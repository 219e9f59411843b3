"""Scores the subsurface techniques against the random walk."""

import json
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import numpy as np

from shadekiln.bench_results import BenchResults, Row
from shadekiln.report.markup import Markup, join, picture, table, tag
from shadekiln.report.program import Floats, Program

STUDY = json.loads((files("shadekiln.report") / "subsurface.json").read_text("utf-8"))
TRUTH = "random_walk"
BLOCK = 4


@dataclass
class Effort:
    side: int
    walks: int  # For each pixel of the ground truth.


@dataclass
class Result:
    png: bytes
    error: float


def job_of(scene: dict[str, Any], technique: str, effort: Effort, seed: int) -> dict[str, Any]:
    return {
        "seed": seed,
        "image": {"width": effort.side, "height": effort.side, "background": 0, "exposure": 1},
        "render": {"samples": effort.walks if technique == TRUTH else 16},
        "objects": [{"shape": scene["shape"], "material": STUDY["techniques"][technique]}],
        "lights": [{"type": "directional", "space": "camera", "from": scene["to_light"]}],
        "cameras": [{"elevation": 15}],
        "outputs": {"rgb": "png", "radiance": "npy"},
    }


def relative_error(image: Floats, truth: Floats) -> float:
    """Means over small blocks hold less of the walk's noise."""
    count = len(image) // BLOCK

    def blocks(values: Floats) -> Floats:
        return np.asarray(values.reshape(count, BLOCK, count, BLOCK, 3).mean(axis=(1, 3)))

    return float(np.linalg.norm(blocks(image - truth)) / np.linalg.norm(blocks(truth)))


def score_scene(program: Program, scene: dict[str, Any], effort: Effort) -> dict[str, Result]:
    """The walk's own error is its difference from a second walk."""
    _, truth = program.render_with_radiance(job_of(scene, TRUTH, effort, seed=1))
    results = {}
    for technique in STUDY["techniques"]:
        png, radiance = program.render_with_radiance(job_of(scene, technique, effort, seed=0))
        results[technique] = Result(png, relative_error(radiance, truth))
    return results


def subsurface_section(program: Program, bench: BenchResults, on_gpu: bool) -> Markup:
    effort = Effort(256, 1024) if on_gpu else Effort(48, 64)
    device = "cuda" if on_gpu else "cpu"

    def cell(scene: int, technique: str, result: Result) -> Markup:
        row = bench.rows.get(f"subsurface/{technique}/{scene}/{device}", Row())
        rate = row.median("frames_per_second")
        kind = "noise" if technique == TRUTH else "error"
        return tag(
            "td",
            picture(result.png, technique),
            tag("div", f"{kind} {result.error:.0%}"),
            tag("div", f"{1000 / rate:.3g} ms" if rate else "not timed", class_="quiet"),
        )

    rows = []
    for number, (name, scene) in enumerate(STUDY["scenes"].items()):
        results = score_scene(program, scene, effort)
        rows.append(tag("tr", tag("td", name), *(cell(number, *pair) for pair in results.items())))
    return join(
        [
            tag("h2", "Subsurface scattering"),
            tag(
                "p",
                "The preset skin1 on objects 50 mm across, under one light. The error is the root "
                f"mean square difference from a random walk of {effort.walks:,} samples a pixel, "
                f"over blocks of {BLOCK} × {BLOCK} pixels, relative to the walk's own. Techniques "
                "with an albedo get the preset's diffuse reflectance. Times are for a 512 × 512 "
                f"frame with one sample and a new light, on {device}.",
            ),
            table(["", *STUDY["techniques"]], rows, id="subsurface"),
        ]
    )
