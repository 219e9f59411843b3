"""Arrays that the library owns."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shadekiln import _core

DLPACK_CPU, DLPACK_CUDA = 1, 2


class Array:
    """A packed array on the CPU or a GPU, for `torch.from_dlpack` and its like.

    Its values are complete, so any stream may read them at once. It is valid while it, or a tensor
    made from it, lives. Its memory is used again only when every stream has done the work that was
    queued by then.
    """

    def __init__(self, core: _core.Array) -> None:
        self._core = core

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._core.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._core.dtype)

    @property
    def device(self) -> str:
        """`cpu` or `cuda:N`."""
        return self._core.device

    def data_ptr(self) -> int:
        """The address of its first element, on its device."""
        return self._core.address

    def numpy(self) -> NDArray[Any]:
        """A view if it is on the CPU, and else a copy."""
        if self.device == "cpu":
            return np.asarray(memoryview(self._core.as_dlpack()))
        values = np.empty(self.shape, self.dtype)
        self._core.download_into(values)
        return values

    def __dlpack__(self, **options: Any) -> Any:
        target = options.get("dl_device") or self.__dlpack_device__()
        if options.get("copy") and target[0] == DLPACK_CPU:
            return self.numpy().__dlpack__(**options)
        return self._core.as_dlpack().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, index = self._core.as_dlpack().__dlpack_device__()
        return kind, index

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self.device != "cpu":
            raise TypeError(f"this array is on {self.device}; its .numpy() copies it to the host")
        return np.array(self.numpy(), dtype) if copy else np.asarray(self.numpy(), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as a NumPy array."""
        return np.array, (self.numpy(),)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"shadekiln.Array(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"
