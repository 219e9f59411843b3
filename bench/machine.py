"""What the benchmark scripts measure of the machine itself."""

import ctypes
import multiprocessing
import os
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path


def resident_mib(process: int) -> float:
    """With its loaders'."""
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    lists = Path(f"/proc/{process}/task").glob("*/children")
    return pages / 256 + sum(
        resident_mib(int(c)) for file in lists for c in file.read_text().split()
    )


def device_mib() -> float:
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0"]
    return float(subprocess.run(query, capture_output=True, check=True).stdout)


def large_file_bytes_per_second(file: Path) -> float:
    """From one thread, without syncing."""
    block, blocks = os.urandom(16 << 20), 128
    start = time.perf_counter()
    with file.open("wb", buffering=0) as stream:
        for _ in range(blocks):
            stream.write(block)
    seconds = time.perf_counter() - start
    file.unlink()
    return blocks * len(block) / seconds


def create_files(folder: Path, names: range, size: int) -> None:
    contents = os.urandom(size)
    for name in names:
        file = os.open(f"{folder}/{name}", os.O_WRONLY | os.O_CREAT)
        os.write(file, contents)
        os.close(file)


def sync_seconds() -> float:
    start = time.perf_counter()
    os.sync()
    return time.perf_counter() - start


def file_creation_seconds(folder: Path, count: int, size: int, workers: int) -> tuple[float, float]:
    """Until the last file is closed, and until all are on the disk."""
    folder.mkdir()
    start = time.perf_counter()
    with ProcessPoolExecutor(workers) as pool:
        shares = [range(first, count, workers) for first in range(workers)]
        list(pool.map(create_files, repeat(folder), shares, repeat(size)))
    closed = time.perf_counter() - start
    return closed, closed + sync_seconds()


def call_cuda(function: str, *arguments: object) -> None:
    status = getattr(ctypes.CDLL("libcuda.so.1"), function)(*arguments)
    if status != 0:
        raise RuntimeError(f"{function} failed with CUDA error {status}")


def start_cuda() -> float:
    """Returns the seconds that it took."""
    start, context = time.perf_counter(), ctypes.c_void_p()
    call_cuda("cuInit", 0)
    call_cuda("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call_cuda("cuCtxSetCurrent", context)
    return time.perf_counter() - start


def take_gpu_memory(leave: int) -> None:
    start_cuda()
    free, total, block = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_void_p()
    call_cuda("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
    if free.value > leave:
        call_cuda("cuMemAlloc_v2", ctypes.byref(block), ctypes.c_size_t(free.value - leave))


def fresh_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def cuda_start_seconds() -> float:
    with fresh_process() as process:
        return process.submit(start_cuda).result()


@contextmanager
def gpu_held_to(free_bytes: int) -> Iterator[None]:
    """Another process holds the rest of the card."""
    with fresh_process() as process:
        process.submit(take_gpu_memory, free_bytes).result()
        yield
