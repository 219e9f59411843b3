"""Frames as PyTorch tensors."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
import torch.distributed
from torch.utils.data import IterableDataset, get_worker_info

from shadekiln._array import Array
from shadekiln._core import InputError
from shadekiln._devices import name_of
from shadekiln._job import AssetLimits, JobLike, JobSource, whole_number
from shadekiln._render import Frames

REPEATS_IN_AN_EPOCH = 2**32
MOST_EPOCHS = 2**30
MOST_WORKERS = 1024


def rank_and_world_size() -> tuple[int, int] | None:
    if not (torch.distributed.is_available() and torch.distributed.is_initialized()):
        return None
    return torch.distributed.get_rank(), torch.distributed.get_world_size()


def as_tensor(array: Array) -> torch.Tensor:
    tensor = torch.from_dlpack(array)
    # PyTorch can send only its own GPU memory to another process.
    return tensor.clone() if tensor.is_cuda and get_worker_info() else tensor


def collate(frames: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """A DataLoader's `collate_fn` for a `shadekiln.Dataset`: it stacks outputs and lists fields."""
    names = dict.fromkeys(name for frame in frames for name in frame)
    columns: dict[str, list[Any]] = {name: [frame.get(name) for frame in frames] for name in names}
    return {
        name: torch.from_numpy(np.stack(column)) if isinstance(column[0], np.ndarray) else column
        for name, column in columns.items()
    }


class RenderDataset(IterableDataset[dict[str, Any]]):
    """Yields this rank's share of a job, in batches: dicts as `render` gives, with tensors.

    Iterate it directly, or in a DataLoader with `batch_size=None`. It needs no workers, since it
    renders in the background; any that there are split the rank's share. Each pass over an endless
    job gives new frames.

    Args:
        job: As for `render`, as are `batch`, `overrides` and `limits`.
        device: "auto" is PyTorch's current GPU, or else the CPU.
        shard: (rank, world size). By default, those of `torch.distributed`.
    """

    def __init__(
        self,
        job: JobLike,
        device: str | torch.device = "auto",
        batch: int | None = None,
        *,
        overrides: Mapping[str, Any] | None = None,
        shard: tuple[int, int] | None = None,
        limits: AssetLimits | None = None,
    ) -> None:
        self._source = deepcopy(JobSource(job, overrides))
        self._is_endless = self._source.load().is_endless
        self._device, self._batch, self._limits = name_of(device), batch, limits
        # A spawned worker has no process group to ask.
        self._shard = shard or rank_and_world_size()
        # The next epoch of each of a DataLoader's workers. They have copies of this object, so
        # the numbers are in shared memory.
        self._epochs = torch.zeros(MOST_WORKERS, dtype=torch.int64, device="cpu").share_memory_()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._epochs.share_memory_()

    def set_epoch(self, epoch: int) -> None:
        """Chooses the frames of the next pass over an endless job, as when training is resumed."""
        if whole_number("epoch", epoch, 0) > MOST_EPOCHS:
            raise InputError(f"epoch {epoch} is past the limit of {MOST_EPOCHS}")
        self._epochs[:] = int(epoch)

    def _start(self, epoch: int) -> Frames:
        index, count = self._shard or rank_and_world_size() or (0, 1)
        if worker := get_worker_info():
            index, count = index + count * worker.id, count * worker.num_workers
        first_repeat = epoch * REPEATS_IN_AN_EPOCH
        device = self._device
        if device in ("auto", "cuda") and torch.cuda.is_available():
            device = f"cuda:{torch.cuda.current_device()}"
        job = self._source.load(first_repeat=first_repeat if self._is_endless else 0)
        return Frames(job, device, self._batch, (index, count), self._limits)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        worker = get_worker_info()
        first, step = (worker.id, worker.num_workers) if worker else (0, 1)
        epoch = int(self._epochs[first])
        # Between them the workers move every number on, and none touches another's.
        self._epochs[first::step] = epoch + 1
        return self._batches(epoch)

    def _batches(self, epoch: int) -> Iterator[dict[str, Any]]:
        with self._start(epoch) as frames:
            for batch in frames:
                yield {
                    name: as_tensor(value) if isinstance(value, Array) else value
                    for name, value in batch.items()
                }
