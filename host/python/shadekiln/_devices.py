"""The devices that this process has opened. Every call shares them, and their pools of memory."""

from functools import cache

from shadekiln import _core

opened = cache(_core.open_device)


def name_of(device: object) -> str:
    """PyTorch's ways of naming one are taken too."""
    if device is None:
        return "auto"
    return f"cuda:{device}" if isinstance(device, int) else str(device)
