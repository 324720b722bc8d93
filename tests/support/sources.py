"""A source that records every byte read through it."""

import io
from collections import Counter

from loaders.sources import Folder


class CountingFolder(Folder):
    def __init__(self, path):
        super().__init__(path)
        self.bytes_read = Counter()

    def _open(self, path, info):
        counts = self.bytes_read

        class CountingFile(io.FileIO):
            def read(self, size=-1):
                data = super().read(size)
                counts[path] += len(data)
                return data

        return CountingFile(self.name(path))
