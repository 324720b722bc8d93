"""h5py, imported when it is first used, which only a worker process does."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["h5py"]


class _OnFirstUse:
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module("h5py"), name)


if TYPE_CHECKING:
    import h5py
else:
    h5py = _OnFirstUse()
