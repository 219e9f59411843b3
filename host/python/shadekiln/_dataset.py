"""Datasets on a disk."""

import io
import json
import operator
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shadekiln import _core
from shadekiln._core import InputError

PNG_CHANNELS = {0: 1, 2: 3, 6: 4}


def decode(name: str, file: str, contents: bytes) -> Any:
    suffix = Path(file).suffix
    if suffix == ".npy":
        return np.load(io.BytesIO(contents))
    if suffix == ".json":
        return json.loads(contents)
    rgba = _core.decode_rgba(file, contents)
    # Byte 25 of a PNG is its colour type.
    channels = PNG_CHANNELS[contents[25]] if suffix == ".png" else min(_core.channels[name], 3)
    return np.ascontiguousarray(rgba[..., 0] if channels == 1 else rgba[..., :channels])


class Dataset:
    """The frames of a dataset of any format, in the job's order.

    An item is the frame's manifest entry, with each output added under its name: a NumPy array of
    the numbers in its file, which is first checked against its checksum. It serves as a map-style
    dataset for PyTorch, in forked workers too.

    Args:
        folder: What `shadekiln render -o` was given.
        split: Only the frames with this label.
        outputs: Only these are read.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        split: str | None = None,
        outputs: Sequence[str] | None = None,
    ) -> None:
        self._folder, self._split = Path(folder).absolute(), split
        self._outputs = [outputs] if isinstance(outputs, str) else outputs
        self._frames = _core.FrameList(self._folder, split)

    @property
    def description(self) -> dict[str, Any]:
        """What dataset.json holds."""
        return dict(json.loads(self._frames.description()))

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, position: int) -> dict[str, Any]:
        text = self._frames.entry(range(len(self))[operator.index(position)])
        entry: dict[str, Any] = json.loads(text)
        # An export's own images are read too, but not what it keeps for its indexes.
        files = {
            name: file
            for name, file in entry["files"].items()
            if name in _core.channels or file.endswith(".png")
        }
        for name in files if self._outputs is None else self._outputs:
            if name not in files:
                raise InputError(
                    f"{self._folder} has no output {name!r}; it has {', '.join(files)}"
                )
            entry[name] = decode(name, files[name], self._frames.read(text, name))
        return entry

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self[position] for position in range(len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (self._folder, self._split, self._outputs)
