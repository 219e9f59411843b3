"""Divides a job into shards, has them rendered, and finishes the dataset."""

import logging
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from shadekiln import _core
from shadekiln._core import InputError
from shadekiln._job import AssetLimits, JobLike, JobSource, limits_for_core, whole_number
from shadekiln.ray.worker import Order, Writing
from shadekiln.ray.worker_pool import Berth, WorkerPool


@dataclass
class Report:
    """As `shadekiln render --json`. `rendered` leaves out what lost workers had made."""

    frames: int
    rendered: int
    skipped_assets: int
    seconds: float
    device: str


@contextmanager
def cluster(address: str | None) -> Iterator[bool]:
    """Gives whether the cluster may have an autoscaler, which one that is started here has not."""
    if ray.is_initialized():
        yield True
        return
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    on_sigterm = signal.getsignal(signal.SIGTERM)
    ray.init(address, include_dashboard=False, logging_level=logging.WARNING)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, on_sigterm)  # Ray's handler prints a stack trace.
    try:
        node = ray._private.worker.global_worker.node
        yield node is None or not node.is_head()
    finally:
        ray.shutdown()


def shard_count(job: _core.Job, frames: int, workers: int) -> int:
    """Enough that the workers end together, and no more than the assets if those go round."""
    count = min(max(8 * workers, frames // 20_000), frames, 10_000)
    return min(count, job.asset_count) if job.asset_count >= workers else count


def supervise(job: _core.Job, order: Order, berth: Berth) -> int:
    """Returns how many frames were made."""
    worker_pool = WorkerPool(order, berth)
    shards = frames = rendered = 0
    on_terminal, shown = sys.stderr.isatty(), time.monotonic()
    with closing(worker_pool.run()) as results:
        for result in results:
            if result is not None:
                shards += 1
                frames += job.frame_count(order.shard(result[0]))
                rendered += result[1]
            is_last = shards == order.shards
            if on_terminal or is_last or time.monotonic() - shown > 10:
                shown = time.monotonic()
                line = f"{shards}/{order.shards} shards, {frames}/{order.frames} frames"
                end = "\x1b[K\r" if on_terminal and not is_last else "\n"
                print(f"{line}; workers at work: {worker_pool.at_work()}", end=end, file=sys.stderr)
    return rendered


def render_dataset(
    job: JobLike | JobSource,
    out: str | os.PathLike[str],
    *,
    format: str = "folder",
    device: str = "auto",
    address: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    shards: int | None = None,
    gpus: int | None = None,
    workers_per_gpu: int = 1,
    limits: AssetLimits | None = None,
    allow_device_change: bool = False,
    update: bool = False,
    allow_build_change: bool = False,
) -> Report:
    """Renders what the dataset in `out` lacks, with one actor on each GPU of a Ray cluster.

    The job's files and `out` must be at the same paths on every node, this one included. Progress
    goes to stderr. A shard whose worker is lost goes to another.

    Args:
        job: As for `shadekiln.render`, as are `overrides` and `limits`.
        out: The dataset's folder.
        format: As `--format`.
        device: "cuda", "cpu", or "auto" for the GPUs if the cluster has any.
        address: The cluster's. By default, the one that Ray is connected to or finds, or else a new
            one on this machine.
        shards: How many parts the job is given out in. It never changes the frames.
        gpus: How many to use. The cluster's autoscaler is asked for those that it lacks. By
            default, all that it has, and with "cuda" at least one.
        workers_per_gpu: More than one can help where a job's planner is its limit.
        allow_device_change: As the command's option, as are `update` and `allow_build_change`.
    """
    start = time.monotonic()
    if device not in ("auto", "cpu", "cuda"):
        raise InputError(f"the device must be auto, cpu or cuda, and not {device!r}")
    per_gpu = whole_number("the workers on a GPU", workers_per_gpu, 1)
    if gpus is not None and device == "cpu":
        raise InputError("a number of GPUs cannot go with the device cpu")
    gpus = None if gpus is None else whole_number("the number of GPUs", gpus, 1)
    folder = Path(out).absolute()
    writing = Writing(format, allow_device_change, update, allow_build_change)
    source = job if isinstance(job, JobSource) else JobSource(job, overrides)
    loaded = source.load(format, folder)
    core_limits = limits_for_core(limits, 0)  # A bad one is refused before any worker starts.
    frames = loaded.frame_count(_core.Shard("0/1"))
    if shards is not None:
        shards = min(whole_number("the number of shards", shards, 1), frames)
    with cluster(address) as can_grow:
        berth = Berth.choose(device, per_gpu, gpus, can_grow)
        ready = min(berth.count(), berth.wanted())
        more = f"; asking the autoscaler for {berth.wanted() - ready} more"
        print(
            f"Workers: {ready}, on {berth.device}{more * (ready < berth.wanted())}", file=sys.stderr
        )
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, prefix=".ray-") as token:
            order = Order(
                source,
                folder,
                writing,
                limits,
                berth.device,
                berth.cores,
                frames,
                shards or shard_count(loaded, frames, berth.wanted()),
                Path(token.name),
            )
            rendered = supervise(loaded, order, berth)
    skipped = _core.finish_dataset(folder, loaded, writing.for_core(), core_limits)
    return Report(frames, rendered, skipped, time.monotonic() - start, berth.device)
