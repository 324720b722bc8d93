"""The other tools, each in an environment of its own, and trials of them beside ours."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

PROJECT = Path(__file__).parents[1]
REQUIREMENTS = {
    "rerun": ["rerun-sdk==0.47.0"],
    "lerobot": ["lerobot[dataset,diffusion,training]==0.7.1"],
    "lerobot-v2": ["lerobot==0.3.3"],
    "tfds": ["tensorflow-datasets==4.9.10", "tensorflow-cpu==2.22.0", "pillow", "importlib-resources"],
    "datasets": ["datasets==5.2.0"],
    "metaworld": ["metaworld==3.1.2", "scikit-learn==1.9.1"],
    "graders": ["deepen-grade==0.4.1", "robovet==0.2.2", "rdq==0.3.4"],
}
NEEDS_PYTHON_3_12 = {"lerobot"}
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "NO_GCE_CHECK": "true", "DO_NOT_TRACK": "1"}


@dataclass(frozen=True)
class Cost:
    """Medians over new processes."""

    seconds: float
    """Of the work alone, after the imports."""
    from_start: float
    megabytes: float
    """The process's peak resident size, imports included."""


class Peers:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._for_pip = dict(os.environ)  # with the proxy settings that the benchmarks then go without

    def program(self, peer: str, name: str = "python") -> Path:
        """Installs the peer when it is first needed."""
        environment, wanted = self._folder / peer, " ".join(REQUIREMENTS[peer])
        installed = environment / "installed"
        if not installed.exists() or installed.read_text() != wanted:
            print(f"Installing {wanted}", file=sys.stderr)
            python = _newer_python() if peer in NEEDS_PYTHON_3_12 else sys.executable
            subprocess.run([python, "-m", "venv", environment], check=True)
            subprocess.run(
                [environment / "bin/pip", "install", "--quiet", *REQUIREMENTS[peer]], check=True, env=self._for_pip
            )
            installed.write_text(wanted)
        return environment / "bin" / name

    def run(self, command: Sequence[object], allowed_exits: Sequence[int] = (0,)) -> tuple[float, str]:
        """Runs it with no network and a home folder of its own. Returns when it started, and what it printed."""
        (home := self._folder / "home").mkdir(parents=True, exist_ok=True)
        variables = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(PROJECT)} | OFFLINE
        arguments, started = [*_without_network(), *map(str, command)], time.monotonic()
        ended = subprocess.run(arguments, cwd=home, env=variables, capture_output=True, text=True)
        if ended.returncode not in allowed_exits:
            raise RuntimeError(f"{' '.join(arguments)} ended with {ended.returncode}:\n{ended.stderr[-3000:]}")
        return started, ended.stdout

    def trial(self, command: Sequence[object]) -> dict[str, Any]:
        """What trials/trial.py prints, and the seconds from the start of the process to the end of its work."""
        started, printed = self.run(command)
        result = json.loads(printed.splitlines()[-1])
        return dict(result, from_start=result["finished"] - started)

    def compare(
        self,
        work: str,
        peer: str,
        arguments: Sequence[object],
        rounds: int,
        *,
        theirs: str | None = None,
        within: float = 1e-6,
    ) -> tuple[Cost, Cost]:
        """Our cost and the peer's. The two take turns, and must give the same answer."""
        commands = [
            [sys.executable, "-m", "benchmarks.trials.ours", work, *arguments],
            [self.program(peer), "-m", f"benchmarks.trials.with_{peer}", theirs or work, *arguments],
        ]
        costs: list[list[tuple[float, float, float]]] = [[], []]
        for _ in range(rounds):
            answers = []
            for command, own in zip(commands, costs, strict=True):
                result = self.trial(command)
                own.append((result["seconds"], result["from_start"], result["megabytes"]))
                answers.append(result["answer"])
            np.testing.assert_allclose(*answers, rtol=0, atol=within, err_msg=f"{peer} reads other values in {work}")
        ours, other = (Cost(*map(statistics.median, zip(*own, strict=True))) for own in costs)
        return ours, other


@cache
def _without_network() -> list[str]:
    prefix = ["unshare", "--map-root-user", "--net"]
    works = shutil.which("unshare") and not subprocess.run([*prefix, "true"], capture_output=True).returncode
    return prefix if works else []


def _newer_python() -> str:
    if sys.version_info >= (3, 12):
        return sys.executable
    for python in filter(None, map(shutil.which, ["python3.12", "python3.13"])):
        if not subprocess.run([python, "-c", ""], capture_output=True).returncode:
            return python
    raise RuntimeError("The lerobot library needs Python 3.12 or later. Put python3.12 on the PATH.")
