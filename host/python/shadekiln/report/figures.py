"""The page's plots, as PNG bytes."""

import io
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from shadekiln.report.costs import PRECISIONS, Line
from shadekiln.report.samples import LOBE_ANGLES, MAP_VIEW_DEGREES, VIEW_DEGREES, Samples

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#000000")
LINE_STYLES = {"corrected": "-", "as published": "--"}
ERROR_RANGES = {"f32": (1e-8, 1e-5), "f16": (1e-4, 1e-1)}


def as_png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=110)
    return stream.getvalue()


def cost_chart(lines: list[Line], device: str) -> bytes:
    rates = {
        (str(line["model"]), line["precision"]): float(line["registers_per_second"] or 0) / 1e9
        for line in lines
        if line["device"] == device
    }
    models = sorted({model for model, _ in rates}, key=lambda m: (-rates.get((m, "f32"), 0), m))
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    axes = figure.subplots()
    for i, precision in enumerate(PRECISIONS):
        heights = [rates.get((model, precision), 0) for model in models]
        positions = np.arange(len(models)) + 0.28 * (i - 1)
        axes.bar(positions, heights, 0.28, label=precision, color=COLORS[i], zorder=2)
    axes.set_xticks(range(len(models)), models, rotation=35, ha="right")
    axes.set(yscale="log", ylabel="G evaluations/s", title=f"eval in registers, on {device}")
    axes.grid(axis="y", which="both", alpha=0.3)
    axes.legend(ncols=3)
    return as_png(figure)


def model_plots(samples: Samples, albedo: dict[str, list[float]]) -> bytes:
    figure = Figure(figsize=(12, 3))
    lobes: Any = figure.add_axes((0.01, 0.08, 0.2, 0.74), projection="polar")
    lobes.set_theta_zero_location("N")
    lobes.set_theta_direction(-1)
    for form in samples.forms:
        for color, degrees, values in zip(COLORS, VIEW_DEGREES, form.lobes, strict=False):
            label = f"view {degrees}°" if form.name == "corrected" else None
            lobes.plot(
                LOBE_ANGLES, np.sqrt(values), LINE_STYLES[form.name], color=color, label=label
            )
    lobes.set_xticks(np.radians([0, 90, 180, 270]), ["n", "", "", ""])
    lobes.set_title("√eval in the plane of incidence", fontsize=10)
    lobes.tick_params(labelsize=8)
    lobes.legend(fontsize=7, loc="lower left")

    curve = figure.add_axes((0.27, 0.17, 0.2, 0.7))
    for form in samples.forms:
        values = np.array(albedo[form.name.replace(" ", "_")])
        angles = np.degrees(np.arccos(albedo["cosine"]))
        curve.plot(angles, values, LINE_STYLES[form.name], color=COLORS[0], label=form.name)
    curve.axhline(1, color="#888", linewidth=1, linestyle=":")
    curve.set(xlabel="view angle, degrees", xlim=(0, 90), ylim=(0, 1.05 * curve.get_ylim()[1]))
    curve.set_title("albedo", fontsize=10)
    if len(samples.forms) > 1:
        curve.legend(fontsize=7)

    for i, (precision, errors) in enumerate(samples.errors.items()):
        axes = figure.add_axes((0.5 + 0.25 * i, 0.05, 0.22, 0.82))
        low, high = ERROR_RANGES[precision]
        image = axes.imshow(np.maximum(errors, low), norm=LogNorm(low, high))
        axes.set_title(f"relative error in {precision}, view {MAP_VIEW_DEGREES}°", fontsize=10)
        axes.set_axis_off()
        figure.colorbar(image, shrink=0.8)
    return as_png(figure)


def ggx_study_plots(study: dict[str, Any]) -> bytes:
    figure = Figure(figsize=(12, 4), layout="constrained")
    errors, areas = figure.subplots(1, 2)
    roughness = np.sqrt(study["alpha"])
    for i, (name, curves) in enumerate(study["forms"].items()):
        # Forms that agree would hide each other, so each is drawn thinner than the last.
        style: dict[str, Any] = {"color": COLORS[i], "linewidth": 5 - i, "label": name}
        error = np.array(curves["error"], dtype=float)
        errors.plot(roughness, error, **style)
        errors.plot(roughness, np.where(np.isnan(error), 4 + 2 * i, np.nan), "x", color=COLORS[i])
        areas.plot(roughness, np.array(curves["projected_area"], dtype=float), **style)
    errors.set(yscale="log", title="largest relative error of D in the lobe (× is an overflow)")
    areas.set(title="∫ D cos, which should be 1", ylim=(0.6, 1.45))
    for axes in (errors, areas):
        axes.set(xscale="log", xlabel="roughness (α is its square)")
        axes.set_xticks([0.03, 0.05, 0.1, 0.2, 0.5, 1], ["0.03", "0.05", "0.1", "0.2", "0.5", "1"])
        axes.grid(alpha=0.3)
    areas.legend()
    return as_png(figure)
