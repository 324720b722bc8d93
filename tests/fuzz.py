"""`python -m tests.fuzz [SECONDS [PARSER...]]` fuzzes each parser for so long, guided by coverage. Needs atheris."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["loaders", "episode_browser"]):
    from .support.parsers import SEEDS, feed

PARSERS = {parser.__name__: parser for parser in SEEDS}
FINDS = Path(".bench/fuzz")
WORDS = (
    "{episode_index} {chunk_index:03d} {file_index:5} {video_key} .. %2e @ [ ] -1 null true 1e999 99999999999999999999 "
    "uint8 bfloat16 string bool zlib bytes video audio translation languages optional jsonFeature json content"
)


def fuzz(name, seconds):
    with tempfile.TemporaryDirectory() as scratch:
        (corpus := Path(scratch, "corpus")).mkdir()
        for number, seed in enumerate(SEEDS[PARSERS[name]]):
            (corpus / str(number)).write_bytes(seed)
        (words := Path(scratch, "words")).write_text("".join(f'"{word}"\n' for word in WORDS.split()))
        FINDS.mkdir(parents=True, exist_ok=True)
        options = {"max_total_time": seconds, "timeout": 10, "rss_limit_mb": 1024, "dict": words, "verbosity": 0}
        options |= {"artifact_prefix": f"{FINDS}/{name}-", "print_final_stats": 1}
        atheris.Setup(
            [name, str(corpus), *(f"-{key}={value}" for key, value in options.items())], partial(feed, PARSERS[name])
        )
        atheris.Fuzz()


if __name__ == "__main__":
    seconds, *names = sys.argv[1:] or ["60"]
    if len(names) == 1:
        fuzz(names[0], seconds)
    # The fuzzer ends its process, so each parser has its own.
    sys.exit(max(subprocess.call([sys.executable, "-m", "tests.fuzz", seconds, name]) for name in names or PARSERS))
