"""Streams of frames."""

import atexit
import json
import threading
import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from shadekiln import _core
from shadekiln._array import Array
from shadekiln._devices import name_of, opened
from shadekiln._job import AssetLimits, JobLike, JobSource, limits_for_core, whole_number


class Batch(Mapping[str, Any]):
    """Frames of one size.

    An output's name gives an `Array`: N x H x W, and then its channels if it has several. A field
    of the manifest, such as "key", "camera" or "parameters", gives a list with an item for each
    frame, and so does "boxes".
    """

    def __init__(self, core: _core.Batch) -> None:
        self._core = core
        self._arrays = {name: Array(array) for name, array in core.arrays().items()}

    @property
    def size(self) -> int:
        """The number of frames."""
        return self._core.size

    @cached_property
    def _fields(self) -> dict[str, list[Any]]:
        entries = json.loads(self._core.entries())
        return {name: [entry[name] for entry in entries] for name in entries[0]}

    def __getitem__(self, name: str) -> Any:
        if name in self._arrays:
            return self._arrays[name]
        if name == "key":
            return self._core.keys()
        if name not in self._fields:
            raise KeyError(f"{name} is not among the job's outputs and fields: {', '.join(self)}")
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter([*self._arrays, *self._fields])

    def __len__(self) -> int:
        return len(self._arrays) + len(self._fields)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return f"shadekiln.Batch({self._arrays})"


class Frames(Iterator[Batch]):
    """What `render` returns. It renders a few batches ahead, until it is closed or dropped."""

    devices: list[str]
    """Those that render, such as ["cuda:0"]."""
    frame_count: int | None
    """Of this shard, with those of any asset that will be skipped; None if the job is endless."""

    def __init__(
        self,
        job: _core.Job,
        device: str,
        batch: int | None,
        shard: tuple[int, int],
        limits: AssetLimits | None,
    ) -> None:
        length = 0 if batch is None else whole_number("batch", batch, 1)
        if not isinstance(shard, tuple | list) or len(shard) != 2:
            raise TypeError(f"shard must be (index, count), and not {shard!r}")
        share = _core.Shard(f"{shard[0]}/{shard[1]}")
        devices = [opened(name) for name in _core.list_devices(name_of(device))]
        self.devices = [device.id for device in devices]
        self.frame_count = None if job.is_endless else job.frame_count(share)
        loaders = -(_core.cores // -len(devices))
        loading = limits_for_core(limits, loaders)
        self._streams = [
            _core.Stream(job, device, length, share, _core.Shard(f"{i}/{len(devices)}"), loading)
            for i, device in enumerate(devices)
        ]
        self._turns = deque(self._streams)
        self._lock = threading.Lock()
        self._ended_by = ""
        _open.add(self)

    def __next__(self) -> Batch:
        _core.refuse_after_fork()  # A fork may have copied the lock while it was held.
        with self._lock:
            if self._ended_by:
                raise RuntimeError(f"these frames were cut short by {self._ended_by}")
            try:
                while self._turns:
                    if batch := self._turns[0].next():
                        self._turns.rotate(-1)
                        return Batch(batch)
                    self._turns.popleft().close()
            except BaseException as error:
                self._ended_by = repr(error)
                self.close()
                raise
        raise StopIteration

    def close(self) -> None:
        """Stops rendering. The batches that were given out stay valid."""
        for stream in self._streams:
            stream.close()

    def __enter__(self) -> "Frames":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


_open: weakref.WeakSet[Frames] = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    """No thread may still be rendering when CUDA is unloaded."""
    for frames in list(_open):
        frames.close()


def render(
    job: JobLike,
    device: str = "auto",
    batch: int | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    shard: tuple[int, int] = (0, 1),
    first_repeat: int = 0,
    limits: AssetLimits | None = None,
) -> Frames:
    """Renders a job in the background, and yields its frames in batches. It writes no file.

    Args:
        job: A job file, a mesh or a folder of meshes; or a dict with a job file's keys, in which
            meshes, textures and cameras may be arrays, and files are named from the working folder.
        device: "auto", "cpu", "cuda" or "cuda:N". With "cuda:0,1" or "cuda:all", the GPUs' batches
            come in turn.
        batch: The frames in each batch, but for a device's last and one that a change of image size
            ends. By default each launch is a batch.
        overrides: As `--set`, such as {"render.samples": 16}.
        shard: (index, count), as `--shard`.
        first_repeat: The number of the first of the job's `variants`. An endless stream, sharded
            or not, goes on with new frames from one more than the highest "repeat" it gave.
        limits: On loading an asset. One that is skipped gives a warning.

    Raises:
        InputError: With the command's message: at once for a bad job, and from the iterator for a
            bad file.
    """
    source = JobSource(job, overrides)
    loaded = source.load(first_repeat=whole_number("first_repeat", first_repeat, 0))
    return Frames(loaded, device, batch, shard, limits)
