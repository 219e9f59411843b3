"""Keeps a worker on every device of a cluster, and gives out shards until all are done."""

import sys
import time
from collections import Counter, deque
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from shadekiln._core import InputError
from shadekiln.ray.worker import Order, Worker

MOST_TRIES = 5
# Cloud machines with GPUs can take many minutes to start.
AUTOSCALER_PATIENCE_SECONDS = 1200


def node_resources() -> list[dict[str, float]]:
    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    return [node["Resources"] for node in nodes if node["Alive"]]


@dataclass
class Berth:
    """What one worker takes of a node."""

    device: str
    cores: int
    per_gpu: int
    gpus: int | None = None
    """How many the user wants, whether or not the cluster has them yet."""

    @classmethod
    def choose(cls, device: str, per_gpu: int, gpus: int | None, can_grow: bool) -> "Berth":
        nodes = [node for node in node_resources() if node.get("CPU", 0) >= 1]
        cores_per_gpu = [node["CPU"] / node["GPU"] for node in nodes if node.get("GPU", 0) >= 1]
        if device != "cpu" and cores_per_gpu:
            return cls("cuda", max(int(min(cores_per_gpu) / per_gpu), 1), per_gpu, gpus)
        wants_gpu = device == "cuda" or gpus is not None
        if wants_gpu and can_grow:
            return cls("cuda", 0, per_gpu, gpus)
        if wants_gpu or not nodes:
            raise InputError(f"the Ray cluster has no {'GPU' if wants_gpu else 'CPU'}")
        return cls("cpu", int(min(node["CPU"] for node in nodes)), 1)

    def wanted(self) -> int:
        """How many to start. Those that cannot be placed ask an autoscaler for their nodes."""
        return self.gpus * self.per_gpu if self.gpus else max(self.count(), 1)

    def count(self) -> int:
        """How many the cluster has now."""
        if self.device == "cuda":
            return sum(int(node.get("GPU", 0)) for node in node_resources()) * self.per_gpu
        return sum(int(node.get("CPU", 0)) // self.cores for node in node_resources())

    def resources(self) -> dict[str, Any]:
        if self.device == "cpu":
            return {"num_cpus": self.cores}
        # Ray counts in ten-thousandths, and the shares must not round up.
        return {"num_cpus": 0, "num_gpus": 10_000 // self.per_gpu / 10_000}


class WorkerPool:
    """A lost actor is replaced, and not restarted by Ray: its shard would wait for a free GPU that
    may never come, while the other workers could take it."""

    def __init__(self, order: Order, berth: Berth) -> None:
        self.order, self.berth = ray.put(order), berth
        self.actor_class: Any = ray.remote(**berth.resources())(Worker)
        self.waiting = deque(range(order.shards))
        # A worker that is starting has no shard.
        self.calls: dict[Any, tuple[Any, int | None]] = {}
        self.failures: Counter[int | None] = Counter()
        self.had_berths_at = time.monotonic()

    def at_work(self) -> int:
        return sum(shard is not None for _, shard in self.calls.values())

    def run(self) -> Generator[tuple[int, int] | None, None, None]:
        """Yields each finished shard with the frames made for it, and None while it waits."""
        try:
            while self.waiting or self.at_work():
                self.hire()
                done, _ = ray.wait(list(self.calls), timeout=1)
                yield self.settle(done[0]) if done else None
        finally:
            for worker, _ in self.calls.values():
                ray.kill(worker)

    def hire(self) -> None:
        if self.berth.count() > 0:
            self.had_berths_at = time.monotonic()
        elif time.monotonic() - self.had_berths_at > AUTOSCALER_PATIENCE_SECONDS:
            raise RuntimeError(
                f"the Ray cluster has had no {self.berth.device} device for "
                f"{AUTOSCALER_PATIENCE_SECONDS // 60} minutes; "
                "has it an autoscaler that can add one?"
            )
        wanted = min(self.berth.wanted(), len(self.waiting) + self.at_work())
        for _ in range(wanted - len(self.calls)):
            worker = self.actor_class.remote()
            self.calls[worker.start.remote(self.order)] = worker, None

    def settle(self, call: Any) -> tuple[int, int] | None:
        worker, shard = self.calls.pop(call)
        try:
            rendered = ray.get(call)
        except RayError as error:
            ray.kill(worker)
            self.try_again(shard, error.cause if isinstance(error, RayTaskError) else error)
            return None
        del self.failures[None]
        if self.waiting:
            following = self.waiting.popleft()
            self.calls[worker.render.remote(following)] = worker, following
        else:
            ray.kill(worker)
        return None if shard is None else (shard, rendered)

    def try_again(self, shard: int | None, error: BaseException) -> None:
        if isinstance(error, InputError):
            raise error from None
        self.failures[shard] += 1
        what = "a worker's start" if shard is None else f"shard {shard}"
        if self.failures[shard] >= MOST_TRIES * (self.berth.wanted() if shard is None else 1):
            raise RuntimeError(f"{what} failed {self.failures[shard]} times: {error}") from error
        reason = str(error).partition("\n")[0]
        print(f"warning: {what} failed, and will be tried again: {reason}", file=sys.stderr)
        if shard is not None:
            self.waiting.append(shard)
