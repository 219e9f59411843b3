"""From what a user passes as a job to the library's."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shadekiln import _core
from shadekiln._core import InputError
from shadekiln._job_arrays import ALTERNATIVES, as_json

JobLike = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class AssetLimits:
    """What loading one asset may do, as the command's options of these names.

    None keeps the default.
    """

    seconds: float | None = None
    memory_mib: int | None = None
    allow_outside_files: bool = False


def limits_for_core(given: AssetLimits | None, workers: int) -> _core.AssetLimits:
    given = given or AssetLimits()
    if not isinstance(given, AssetLimits):
        raise TypeError(f"limits must be a shadekiln.AssetLimits, and not {type(given).__name__}")
    limits = _core.AssetLimits()
    if given.seconds is not None:
        if not given.seconds > 0:
            raise InputError(f"an asset's seconds must be above 0, and not {given.seconds}")
        limits.seconds = given.seconds
    if given.memory_mib is not None:
        limits.mebibytes = whole_number("an asset's memory", given.memory_mib, 1)
    limits.allow_outside_files = bool(given.allow_outside_files)
    limits.workers = workers
    return limits


def whole_number(name: str, value: Any, least: int) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, and not {type(value).__name__}")
    if not least <= value < 2**63:
        raise InputError(f"{name} must be from {least} to 2^63, and not {value}")
    return int(value)


def assignments_of(values: Mapping[str, Any], context: _core.Context | None = None) -> list[str]:
    """As `--set` and `--param` take them."""
    if not isinstance(values, Mapping):
        raise TypeError(f"overrides must be a dict, and not {type(values).__name__}")
    assignments = []
    for path, value in values.items():
        place = tuple(str(path).split("."))
        keys = [part for part in place if not part.isdigit() and part not in ALTERNATIVES]
        plain = as_json(value, context, place, keys[-1] if keys else "")
        assignments.append(f"{path}={json.dumps(plain, ensure_ascii=False)}")
    return assignments


@dataclass
class JobSource:
    """A job that has not been read yet. It can be sent to another process."""

    job: JobLike
    overrides: Mapping[str, Any] | None = None
    assignments: list[str] = field(default_factory=list)
    views: str | None = None
    size: str | None = None
    model: str | None = None
    folder: Path = field(default_factory=Path.cwd)

    def load(
        self, format: str | None = None, out: Path | None = None, first_repeat: int = 0
    ) -> _core.Job:
        """For a dataset of that format in `out`, or else for a stream."""
        context = _core.Context()
        if out is not None:
            context.output = out
        context.allows_endless = format is None
        context.first_repeat = first_repeat
        if isinstance(self.job, Mapping):
            path, keys = self.folder, json.dumps(as_json(self.job, context, ()))
        elif isinstance(self.job, str | os.PathLike):
            path, keys = self.folder / self.job, ""
        else:
            raise TypeError(f"a job must be a path or a dict, and not {type(self.job).__name__}")
        assignments = self.assignments + assignments_of(self.overrides or {}, context)
        overrides = _core.Overrides(self.views, self.size, self.model, assignments)
        return _core.make_job(path, keys, overrides, context, format)
