"""The devices that this process has opened. Every call shares them, and their pools of memory."""

import warnings
from functools import cache

from shadekiln import _core

_open_once = cache(_core.open_device)


def opened(name: str) -> _core.Device:
    device = _open_once(name)
    if device.warning:
        warnings.warn(device.warning, RuntimeWarning, stacklevel=4)
    return device


def name_of(device: object) -> str:
    """PyTorch's ways of naming one are taken too."""
    if device is None:
        return "auto"
    return f"cuda:{device}" if isinstance(device, int) else str(device)
