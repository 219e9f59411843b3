"""The actor that renders shards on one device."""

import time
from dataclasses import dataclass
from pathlib import Path

from shadekiln import _core
from shadekiln._core import BusyError, InputError
from shadekiln._devices import opened
from shadekiln._job import AssetLimits, JobSource, limits_for_core

# A network file system keeps a dead machine's locks until their lease ends.
LOCK_PATIENCE_SECONDS = 180


@dataclass
class Writing:
    """As the command's options of these names."""

    format: str
    allow_device_change: bool
    update: bool
    allow_build_change: bool

    def for_core(self) -> _core.DatasetOptions:
        options = _core.DatasetOptions()
        options.layout = self.format
        options.allow_device_change = bool(self.allow_device_change)
        options.update = bool(self.update)
        options.allow_build_change = bool(self.allow_build_change)
        return options


@dataclass
class Order:
    """What every worker is told."""

    source: JobSource
    out: Path
    writing: Writing
    limits: AssetLimits | None
    device: str
    loaders: int
    frames: int
    shards: int
    token: Path
    """A file that the driver has made in `out`."""

    def shard(self, index: int) -> _core.Shard:
        return _core.Shard(f"{index}/{self.shards}")


class Worker:
    def start(self, order: Order) -> None:
        if not order.token.exists():
            raise InputError(f"{order.out} is not on storage that every node shares")
        job = order.source.load(order.writing.format, order.out)
        frames = job.frame_count(_core.Shard("0/1"))
        if frames < order.frames:  # Its folder may have grown.
            raise InputError(
                f"the job has {frames} frames on one node and {order.frames} on another; "
                "its files have changed, or are not shared"
            )
        self.order = order
        device = opened(order.device)
        limits = limits_for_core(order.limits, order.loaders)
        self.writer = _core.Writer(order.out, job, device, order.writing.for_core(), limits)

    def render(self, index: int) -> int:
        """Returns how many frames it made."""
        for _ in range(LOCK_PATIENCE_SECONDS):
            try:
                return self.writer.render(self.order.shard(index))
            except BusyError:
                time.sleep(1)
        return self.writer.render(self.order.shard(index))
