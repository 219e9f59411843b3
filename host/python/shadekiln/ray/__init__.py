"""Renders one dataset on a Ray cluster. It needs `pip install "shadekiln[ray]"`."""

try:
    import ray  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'{error}; run pip install "shadekiln[ray]"', name=error.name
    ) from None

from shadekiln.ray.driver import Report, render_dataset

__all__ = ["Report", "render_dataset"]
