"""Turns a job's Python values into JSON, and hands its meshes and images to the library."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadekiln import _core
from shadekiln._array import Array
from shadekiln._core import InputError

# Keys whose value is a list of what could stand in their place.
ALTERNATIVES = ("each", "choice", "uniform", "log_uniform")
MESH_COLUMNS = {"vertices": 3, "faces": 3, "normals": 3, "uvs": 2, "colors": 3}
Place = tuple[str, ...]


@contextmanager
def errors_at(place: Place) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        kind = TypeError if isinstance(error, TypeError) else InputError
        raise kind(f"{'.'.join(place)}: {error}") from None


def numbers(value: object, name: str, kinds: str = "fiu") -> NDArray[Any]:
    array = np.asarray(value)
    if array.dtype.kind not in kinds:
        wanted = "numbers" if "f" in kinds else "integers"
        raise TypeError(f"{name} must hold {wanted}, and not {array.dtype}")
    return array


def add_mesh(mesh: Mapping[str, Any], context: _core.Context) -> str:
    mesh = {name: table for name, table in mesh.items() if table is not None}
    if not {"vertices", "faces"} <= mesh.keys() <= MESH_COLUMNS.keys():
        raise InputError(
            f"a mesh of arrays needs vertices and faces, and may have normals, uvs and colors; "
            f"this has {', '.join(map(str, mesh))}"
        )
    tables = []
    for name, columns in MESH_COLUMNS.items():
        given = mesh.get(name, np.empty((0, columns), int))
        table = numbers(given, name, "iu" if name == "faces" else "fiu")
        if table.ndim != 2 or table.shape[1] != columns:
            raise InputError(f"{name} has shape {table.shape}; it needs (N, {columns})")
        if name == "colors" and table.size > 0 and (table.min() < -0.001 or table.max() > 1.001):
            raise InputError("colors must be linear, and from 0 to 1")
        tables.append(np.require(table, np.int64 if name == "faces" else np.float64, ["C", "A"]))
    return context.add_mesh(*tables)


def add_image(image: NDArray[Any], context: _core.Context) -> str:
    texels = np.atleast_3d(image)
    if texels.ndim != 3 or not 1 <= texels.shape[2] <= 4:
        raise InputError(f"an image has shape {image.shape}; it needs (H, W), or (H, W, 1 to 4)")
    is_float = image.dtype.kind == "f"
    if not is_float and (image.dtype.kind != "u" or image.itemsize > 2):
        raise TypeError(f"an image must be uint8, uint16 or floats, and not {image.dtype}")
    dtype = np.dtype(np.float32 if is_float else f"u{image.itemsize}")
    rgba = np.full((*texels.shape[:2], 4), 1 if is_float else 256**image.itemsize - 1, dtype)
    channels = texels.shape[2]
    rgba[..., :3] = texels[..., : 3 if channels > 2 else 1]
    if channels % 2 == 0:
        rgba[..., 3] = texels[..., -1]
    return context.add_image(rgba)


def unstacked(camera: object) -> list[object]:
    """One camera for each matrix, where `camera_to_world` or `K` is a stack of them."""
    if not isinstance(camera, Mapping):
        return [camera]
    matrices = {key: camera.get(key) for key in ("camera_to_world", "K")}
    stacks = {key: np.asarray(m) for key, m in matrices.items() if is_stack(m)}
    if len({len(stack) for stack in stacks.values()}) > 1:
        raise InputError("camera_to_world and K are stacks of different lengths")
    rows = zip(*stacks.values(), strict=True)
    return (
        [{**camera, **dict(zip(stacks, row, strict=True))} for row in rows] if stacks else [camera]
    )


def is_stack(matrix: Any) -> bool:
    if isinstance(matrix, list | tuple):
        return len(matrix) > 0 and np.ndim(matrix[0]) == 2
    return getattr(matrix, "ndim", 0) == 3


def as_json(value: object, context: _core.Context | None, place: Place, key: str = "") -> Any:
    """`key` is the nearest one above the value that is not a sweep's or a draw's.

    Without a context, an array can only be a list.
    """
    if isinstance(value, Mapping):
        if context and key == "mesh" and not value.keys() & set(ALTERNATIVES):
            with errors_at(place):
                return add_mesh(value, context)
        return {
            str(name): as_json(
                item, context, (*place, str(name)), key if name in ALTERNATIVES else name
            )
            for name, item in value.items()
        }
    if isinstance(value, os.PathLike | bytes):
        return os.fsdecode(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, Sequence):
        with errors_at(place):
            items = (
                [one for item in value for one in unstacked(item)] if key == "cameras" else value
            )
        return [as_json(item, context, (*place, str(i)), key) for i, item in enumerate(items)]

    with errors_at(place):
        if not hasattr(value, "__array__"):
            raise TypeError(f"a job cannot hold {type(value).__name__}")
        array = value.numpy() if isinstance(value, Array) else np.asarray(value)
        takes_image = key == "map" or "material" in place
        if context and takes_image and array.ndim >= 2 and place[-1] not in ALTERNATIVES:
            return add_image(array, context)
    return as_json(list(array) if array.ndim > 1 else array.tolist(), context, place, key)
