"""The compiled part. JSON crosses as text. Only this package uses it."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

version: str
cores: int
channels: dict[str, int]

class InputError(ValueError): ...
class BusyError(InputError): ...

class Device:
    id: str
    warning: str

def refuse_after_fork() -> None: ...
def open_device(request: str, /) -> Device: ...
def list_devices(request: str, /) -> list[str]: ...

class Array:
    shape: list[int]
    dtype: str
    device: str
    address: int
    def as_dlpack(self) -> Any: ...
    def download_into(self, destination: NDArray[Any], /) -> None: ...

class Overrides:
    def __init__(
        self, views: str | None, size: str | None, model: str | None, assignments: list[str]
    ) -> None: ...

class Context:
    allows_endless: bool
    first_repeat: int
    output: Path
    def add_mesh(self, *vertices_faces_normals_uvs_colors: NDArray[Any]) -> str: ...
    def add_image(self, rgba: NDArray[Any], /) -> str: ...

class AssetLimits:
    seconds: float
    mebibytes: int
    allow_outside_files: bool
    workers: int

class Shard:
    def __init__(self, text: str) -> None: ...

class Job:
    is_endless: bool
    asset_count: int
    def frame_count(self, shard: Shard, /) -> int: ...

def make_job(
    path: Path, keys: str, overrides: Overrides, context: Context, format: str | None
) -> Job: ...

class Batch:
    size: int
    def arrays(self) -> dict[str, Array]: ...
    def keys(self) -> list[str]: ...
    def entries(self) -> str: ...

class Stream:
    def __init__(
        self,
        job: Job,
        device: Device,
        batch: int,
        shard: Shard,
        part: Shard,
        limits: AssetLimits,
        /,
    ) -> None: ...
    def next(self) -> Batch | None: ...
    def close(self) -> None: ...

def run_model(
    device: Device,
    model: str,
    parameters: list[str],
    precision: str | None,
    samples: bool,
    first: object,
    views: object,
) -> list[Array]: ...
def models(names: list[str], /) -> str: ...
def verify(names: list[str], device: Device, /) -> str: ...

class DatasetOptions:
    layout: str
    allow_device_change: bool
    update: bool
    allow_build_change: bool

class Writer:
    def __init__(
        self,
        folder: Path,
        job: Job,
        device: Device,
        options: DatasetOptions,
        limits: AssetLimits,
        /,
    ) -> None: ...
    def render(self, shard: Shard, /) -> int: ...

def finish_dataset(
    folder: Path, job: Job, options: DatasetOptions, limits: AssetLimits, /
) -> int: ...

class FrameList:
    def __init__(self, folder: Path, split: str | None) -> None: ...
    def __len__(self) -> int: ...
    def description(self) -> str: ...
    def entry(self, position: int, /) -> str: ...
    def read(self, entry: str, name: str, /) -> bytes: ...

def decode_rgba(name: str, encoded: bytes, /) -> NDArray[Any]: ...
