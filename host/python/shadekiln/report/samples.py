"""The pictures and values that the page shows of each model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shadekiln.report.program import Floats, Program

VIEW_DEGREES = (0, 45, 75)
MAP_VIEW_DEGREES = 45
LOBE_ANGLES = np.linspace(-np.pi, np.pi, 1441)
MAP_SIDE = 160
ALBEDO = [0.8, 0.42, 0.25]


@dataclass
class Form:
    name: str
    ball: bytes
    lobes: Floats  # One row for each of VIEW_DEGREES, over LOBE_ANGLES.


@dataclass
class Samples:
    forms: list[Form]
    errors: dict[str, Floats]  # By precision; NaN where there is nothing to compare.


def in_plane(angles: Floats) -> Floats:
    return np.stack([np.sin(angles), np.zeros_like(angles), np.cos(angles)], axis=-1)


def ball_job(material: dict[str, Any]) -> dict[str, Any]:
    return {
        "image": {"width": 256, "height": 256, "background": 0.012},
        "render": {"samples": 16, "shadows": False, "bounces": 2},
        "objects": [{"shape": "sphere", "material": material}],
        "lights": [
            {"type": "directional", "from": [-0.9, 0.7, 0.6], "irradiance": 2.8},
            {"type": "directional", "from": [0.8, 0.1, -0.8], "irradiance": 0.9},
        ],
        "cameras": [{"ortho_height": 2.2}],
    }


def error_maps(program: Program, model: str, *parameters: str) -> dict[str, Floats]:
    """Over the upper hemisphere of light directions, in an equal-area projection."""
    x, y = np.meshgrid(*[(np.arange(MAP_SIDE) + 0.5) * 2 / MAP_SIDE - 1] * 2)
    radius2 = np.minimum(x * x + y * y, 1)
    lights = np.stack([x * np.sqrt(2 - radius2), y * np.sqrt(2 - radius2), 1 - radius2], axis=-1)
    view = in_plane(np.radians(np.array(-MAP_VIEW_DEGREES)))
    exact = program.eval(model, lights, view, "--device=cpu", *parameters)
    exact[(radius2 >= 1) | (exact < 1e-4)] = np.nan
    errors = {}
    for precision in ("f32", "f16"):
        options = (f"--precision={precision}", f"--device={program.device}", *parameters)
        errors[precision] = np.abs(program.eval(model, lights, view, *options) / exact - 1)
    return errors


def collect_samples(program: Program, model: dict[str, Any]) -> Samples:
    name, parameters = model["name"], {parameter["name"] for parameter in model["parameters"]}
    material: dict[str, Any] = {"model": name}
    if "albedo" in parameters:
        material["albedo"] = ALBEDO
    forms: dict[str, list[str]] = {"corrected": []}
    if any(p["name"] == "roughness" and p["default"] == 0 for p in model["parameters"]):
        # A perfectly smooth surface has no lobe to draw.
        material["roughness"] = 0.5
        forms["corrected"].append("--param=roughness=0.5")
    if "as_published" in parameters:
        material["as_published"] = {"each": [False, True]}
        forms["as published"] = ["--param=as_published=true"]

    lights = np.tile(in_plane(LOBE_ANGLES), (len(VIEW_DEGREES), 1, 1))
    views = in_plane(-np.radians(np.array(VIEW_DEGREES)))[:, None]
    balls = program.render(ball_job(material))
    return Samples(
        [
            Form(form, ball, program.eval(name, lights, views, "--device=cpu", *options))
            for (form, options), ball in zip(forms.items(), balls, strict=True)
        ],
        error_maps(program, name, *forms["corrected"]),
    )
