"""A batch renderer and BRDF benchmarking suite.

`render` streams a job's frames as arrays, `Dataset` reads them from a disk, and `eval`, `sample`,
`models` and `verify` work on the shading models. `shadekiln.torch` and `shadekiln.ray` need those
libraries, and are imported by name.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shadekiln._array import Array as Array
    from shadekiln._core import InputError as InputError
    from shadekiln._dataset import Dataset as Dataset
    from shadekiln._job import AssetLimits as AssetLimits
    from shadekiln._models import Samples as Samples
    from shadekiln._models import eval as eval
    from shadekiln._models import models as models
    from shadekiln._models import sample as sample
    from shadekiln._models import verify as verify
    from shadekiln._render import Batch as Batch
    from shadekiln._render import Frames as Frames
    from shadekiln._render import render as render

    __version__: str
else:
    # Names are imported at first use, so that the command starts without NumPy, and the report
    # runs in a checkout that has not compiled the module.
    _HOMES = {
        "Array": "_array",
        "InputError": "_core",
        "Dataset": "_dataset",
        "AssetLimits": "_job",
        **dict.fromkeys(["Samples", "eval", "models", "sample", "verify"], "_models"),
        **dict.fromkeys(["Batch", "Frames", "render"], "_render"),
    }
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("shadekiln._core").version
        if name not in _HOMES:
            raise AttributeError(f"module 'shadekiln' has no attribute {name!r}")
        return getattr(import_module(f"shadekiln.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
