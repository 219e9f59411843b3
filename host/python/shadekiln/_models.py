"""The shading models. Directions are in the local frame, where z is the normal."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from shadekiln import _core
from shadekiln._array import DLPACK_CUDA, Array
from shadekiln._devices import name_of, opened
from shadekiln._job import assignments_of
from shadekiln._job_arrays import numbers


class Samples(NamedTuple):
    """NumPy arrays, or `Array`s if an input was on a GPU."""

    light: Any
    """N x 3 unit directions."""
    pdf: Any
    """N densities, per steradian."""
    value: Any
    """N x 3, as `eval` gives for those lights."""


def gpu_of(value: Any) -> str | None:
    kind, index = value.__dlpack_device__() if hasattr(value, "__dlpack_device__") else (0, 0)
    return f"cuda:{index}" if kind == DLPACK_CUDA else None


def on_host(value: object, name: str) -> Any:
    array = numbers(value, name)
    keeps_type = array.dtype.kind == "f" and array.itemsize <= 8
    return np.require(array, f"f{array.itemsize if keeps_type else 8}", ["C", "A"])


def run(
    model: str,
    inputs: dict[str, Any],
    device: str | None,
    precision: str | None,
    parameters: dict[str, Any],
) -> list[Any]:
    gpu = next(filter(None, map(gpu_of, inputs.values())), None)
    first, views = (
        value if gpu_of(value) else on_host(value, name) for name, value in inputs.items()
    )
    chosen = opened((gpu or "cpu") if device is None else name_of(device))
    precision = None if precision is None else str(precision)
    results = _core.run_model(
        chosen, str(model), assignments_of(parameters), precision, "u" in inputs, first, views
    )
    if gpu:
        return [Array(result) for result in results]
    rows = 0 if first.ndim == views.ndim == 1 else slice(None)
    return [Array(result).numpy()[rows] for result in results]


def eval(
    model: str,
    light: Any,
    view: Any,
    *,
    device: str | None = None,
    precision: str | None = None,
    **parameters: Any,
) -> Any:
    """A model's RGB radiance per unit of irradiance, with the cosine included.

    Args:
        model: Its name.
        light: N x 3 directions towards the light, which are normalised; or one for all. They may be
            anything that NumPy reads, or a DLPack array on a GPU.
        view: The same, towards the viewer.
        device: By default, where the arrays are.
        precision: "f64", "f32" or "f16". By default, that of the arrays.
        **parameters: The model's, as in a job.

    Returns:
        N x 3 values in that precision: a NumPy array, or an `Array` if an input was on a GPU.
    """
    return run(model, {"light": light, "view": view}, device, precision, parameters)[0]


def sample(
    model: str,
    view: Any,
    u: Any,
    *,
    device: str | None = None,
    precision: str | None = None,
    **parameters: Any,
) -> Samples:
    """Draws a light direction from a model for each row of `u`: three numbers from 0 to 1.

    The other arguments are as for `eval`. The mean of value / pdf is the model's albedo. A
    perfectly smooth material has neither, and gives 0 for both.
    """
    return Samples(*run(model, {"u": u, "view": view}, device, precision, parameters))


def models() -> list[dict[str, Any]]:
    """Every model's name, formula, laws and parameters, as `shadekiln models --json` lists them."""
    return list(json.loads(_core.models([])))


def verify(models: str | Sequence[str] = (), device: str = "auto") -> dict[str, Any]:
    """Checks the accuracy and physical laws of the models that are named, or else of all.

    Returns what `shadekiln verify --json` prints; its "passed" is the verdict.
    """
    names = [models] if isinstance(models, str) else list(map(str, models))
    return dict(json.loads(_core.verify(names, opened(name_of(device)))))
