"""Frames as PyTorch tensors."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
import torch.distributed
from torch.utils.data import IterableDataset, get_worker_info

from shadekiln._array import Array
from shadekiln._job import AssetLimits, JobLike, JobSource, assignments_of, whole_number
from shadekiln._render import Frames

REPEATS_IN_AN_EPOCH = 2**40  # More than any job has


def rank_and_world_size() -> tuple[int, int] | None:
    if not (torch.distributed.is_available() and torch.distributed.is_initialized()):
        return None
    return torch.distributed.get_rank(), torch.distributed.get_world_size()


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
        self._source = JobSource(job, assignments_of(overrides))
        self._is_endless = self._source.load().is_endless
        self._device, self._batch, self._limits = str(device), batch, limits
        # A spawned worker has no process group to ask.
        self._shard = shard or rank_and_world_size()
        self._epoch = 0

    def set_epoch(self, epoch: int) -> None:
        """Chooses the frames of the next pass over an endless job, as when training is resumed."""
        self._epoch = whole_number("epoch", epoch, 0)

    def _start(self) -> Frames:
        index, count = self._shard or rank_and_world_size() or (0, 1)
        first_repeat = self._epoch * REPEATS_IN_AN_EPOCH
        self._epoch += 1
        if worker := get_worker_info():
            index, count = index + count * worker.id, count * worker.num_workers
            # A worker's copy forgets its count of passes, and the loader gives it a new seed.
            first_repeat += (worker.seed - worker.id) % 2**62
        device = self._device
        if device in ("auto", "cuda") and torch.cuda.is_available():
            device = f"cuda:{torch.cuda.current_device()}"
        job = self._source.load(first_repeat=first_repeat if self._is_endless else 0)
        return Frames(job, device, self._batch, (index, count), self._limits)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        with self._start() as frames:
            for batch in frames:
                yield {
                    name: torch.from_dlpack(value) if isinstance(value, Array) else value
                    for name, value in batch.items()
                }
