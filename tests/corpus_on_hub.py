"""Reads corpus cases through the Hub stand-in, against the values expected of them on disk.

Usage: python -m tests.corpus_on_hub SHARED [PATTERN ...]
"""

import os
import sys
import tempfile
from pathlib import Path

from .support.hub import Hub
from .support.isolation import isolate


def main(shared, *patterns):
    sys.path.insert(0, str(Path(shared, "tools")))
    from conformance import case_faults

    found = (case for pattern in patterns or ["*"] for case in sorted(Path(shared, "corpus").glob(pattern)))
    cases, failed = [case for case in found if (case / "expected.json").exists()], 0
    with tempfile.TemporaryDirectory() as folder, Hub() as hub:
        isolate(folder)
        os.environ |= {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0"}
        for case in cases:
            hub.push(f"corpus/{case.name}", case / "dataset")
            hub.forget()
            faults = list(case_faults(case, f"hf://datasets/corpus/{case.name}"))
            failed += bool(faults)
            print("FAIL" if faults else "ok  ", case.name, f"({len(hub.everything())} requests)", *faults[:3])
    print(f"{len(cases) - failed} of {len(cases)} cases read the same from the Hub stand-in")
    return int(failed > 0 or not cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
