"""From what a user passes as a job to the library's."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shadekiln import _core
from shadekiln._core import InputError
from shadekiln._job_arrays import as_json

JobLike = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class AssetLimits:
    """What loading one asset may do, as the command's options of these names.

    None keeps the default.
    """

    seconds: float | None = None
    memory_mib: int | None = None
    allow_outside_files: bool = False

    def _for_core(self, workers: int = 0) -> _core.AssetLimits:
        limits = _core.AssetLimits()
        if self.seconds is not None:
            if not self.seconds > 0:
                raise InputError(f"an asset's seconds must be above 0, and not {self.seconds}")
            limits.seconds = self.seconds
        if self.memory_mib is not None:
            limits.mebibytes = whole_number("an asset's memory", self.memory_mib, 1)
        limits.allow_outside_files = bool(self.allow_outside_files)
        limits.workers = workers
        return limits


def whole_number(name: str, value: Any, least: int) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, and not {type(value).__name__}")
    if not least <= value < 2**63:
        raise InputError(f"{name} must be from {least} to 2^63, and not {value}")
    return int(value)


def assignments_of(values: Mapping[str, Any] | None) -> list[str]:
    """As `--set` and `--param` take them."""
    return [
        f"{key}={json.dumps(as_json(value, None, (key,)), ensure_ascii=False)}"
        for key, value in dict(values or {}).items()
    ]


@dataclass
class JobSource:
    """A job that has not been read yet. It can be sent to another process."""

    job: JobLike
    assignments: list[str]
    views: str | None = None
    size: str | None = None
    model: str | None = None
    folder: Path = field(default_factory=Path.cwd)

    def load(self, format: str | None = None, first_repeat: int = 0) -> _core.Job:
        """For a dataset of that format, or else for a stream."""
        context = _core.Context()
        context.allows_endless = format is None
        context.first_repeat = first_repeat
        if isinstance(self.job, Mapping):
            path, keys = self.folder, json.dumps(as_json(self.job, context, ()))
        elif isinstance(self.job, str | os.PathLike):
            path, keys = self.folder / self.job, ""
        else:
            raise TypeError(f"a job must be a path or a dict, and not {type(self.job).__name__}")
        overrides = _core.Overrides(self.views, self.size, self.model, self.assignments)
        return _core.make_job(path, keys, overrides, context, format)
