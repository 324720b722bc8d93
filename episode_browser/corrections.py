"""What users have told us of a dataset that its files do not say. One small JSON file for each dataset and topic."""

import hashlib
import json
from typing import Any

from .atomic import drafting
from .loaders.errors import DatasetError
from .loaders.sources import data_folder


class Corrections:
    def __init__(self, topic: str, place: str) -> None:
        self._file = data_folder() / topic / f"{hashlib.sha256(ascii(place).encode()).hexdigest()[:32]}.json"

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._file.read_bytes()))
        except FileNotFoundError:
            return {}
        except (OSError, RecursionError, TypeError, ValueError) as error:
            remedy = "Repair or delete the file, which is in the folder where episode-browser keeps reviews."
            name = f"{self._file.parent.name}/{self._file.name}"
            raise DatasetError(name, "these saved corrections cannot be read", remedy) from error

    def update(self, changes: dict[str, Any]) -> None:
        """A value of None deletes its key. Other keys stay, so that two tabs do not undo each other."""
        from filelock import FileLock  # slow to import, and every command reads corrections

        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._file.with_suffix(".lock")):
                kept = {key: value for key, value in (self.read() | changes).items() if value is not None}
                with drafting(self._file) as draft:
                    draft.write_text(json.dumps(kept, indent=1), encoding="utf-8")
        except OSError as error:
            cause = f"it cannot be saved ({error.strerror})"
            raise DatasetError("The correction", cause, "Check the disk, and try again.") from error
