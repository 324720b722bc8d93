"""The path templates of info.json. They come from the dataset, so `str.format` never sees them."""

import re
from dataclasses import dataclass
from functools import cached_property

from ... import limits
from ...errors import DatasetError

PLACEHOLDER = re.compile(r"\{([^{}:]*)(?::([^{}]*))?\}")
NUMBER_FORMAT = re.compile(r"(0?[0-9]{1,2})?d?")
# Possessive: digits that two placeholders could share match neither, and nothing backtracks.
NUMBER = " *+([0-9]{1,99}+)"
MEANINGS = {
    "episode_index": "episode",
    "chunk_index": "chunk",
    "episode_chunk": "chunk",
    "file_index": "file",
    "episode_file": "file",
    "video_key": "camera",
}


@dataclass(frozen=True)
class Template:
    text: str
    file: str
    key: str

    def __post_init__(self) -> None:
        limits.PATH.check(len(self.text), self.file, self.key)

    @cached_property
    def per_episode(self) -> bool:
        return any(MEANINGS.get(name) == "episode" for name, _ in PLACEHOLDER.findall(self.text))

    @property
    def folder(self) -> str:
        """Returns the folder that holds every file of this template."""
        return self._posix.partition("{")[0].rpartition("/")[0]

    @property
    def _posix(self) -> str:
        return self.text.replace("\\", "/").removeprefix("./")

    def may_begin_with(self, folder: str) -> bool:
        fixed, placeholder, _ = self._posix.partition("/")[0].partition("{")
        return folder.startswith(fixed) if placeholder else folder == fixed

    def fill(self, *, episode: int, chunk: int, file: int, camera: str = "") -> str:
        numbers = {"episode": episode, "chunk": chunk, "file": file}
        limits.PATH.check(len(camera), self.file, "a camera's name")

        def value(match: re.Match[str]) -> str:
            meaning, style = MEANINGS.get(match[1]), match[2] or ""
            if meaning == "camera" and style in ("", "s"):
                return camera
            if meaning in numbers and NUMBER_FORMAT.fullmatch(style):
                return format(numbers[meaning], style)
            remedy = f"Use only these: {', '.join(MEANINGS)}."
            raise DatasetError(self.file, f"{self.key} has the unknown placeholder {match[0]}", remedy)

        return PLACEHOLDER.sub(value, self._posix)

    def parse(self, path: str) -> dict[str, int] | None:
        """Returns the episode, chunk and file numbers in a data file's path, or None if the path does not fit."""
        pieces = PLACEHOLDER.split(self._posix)
        meanings = [MEANINGS.get(name, "camera") for name in pieces[1::3]]
        groups = ["()" if meaning == "camera" else NUMBER for meaning in meanings]  # a data file has no camera
        pattern = "".join(re.escape(text) + group for text, group in zip(pieces[::3], [*groups, ""], strict=True))
        if not (match := re.fullmatch(pattern, path)):
            return None
        numbers = {meaning: int(text) for meaning, text in zip(meanings, match.groups(), strict=True) if text}
        return numbers if all(number < 2**63 for number in numbers.values()) else None
