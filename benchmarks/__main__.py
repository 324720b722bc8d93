"""Runs the benchmarks and prints their figures, of which docs/performance.md gives the main ones. Linux only."""

import argparse
import os
import platform
import sys
import tempfile
import traceback
from pathlib import Path

from tests.support.isolation import isolate

from . import (
    checks,
    cluster,
    export,
    folders,
    follow,
    hdf5,
    load,
    logs,
    look,
    memory,
    opening,
    player,
    policy,
    questions,
    reading,
    remote,
    reshaping,
    saving_predictions,
    scale,
    scan,
    sharing,
    trainers,
)
from .figures import markdown
from .peers import PROJECT
from .workshop import Workshop

BENCHMARKS = {
    each.__name__: each
    for each in (
        reading.lerobot,
        reading.rlds,
        reading.gia,
        reading.check,
        checks.again,
        checks.frames,
        follow.follow,
        export.export,
        export.dry_run,
        export.export_memory,
        export.trains,
        cluster.cluster,
        reshaping.reshaping,
        reshaping.reshaping_memory,
        trainers.presets,
        saving_predictions.saving_predictions,
        hdf5.hdf5,
        logs.mcap,
        folders.folders,
        sharing.clips,
        opening.links,
        opening.turning,
        opening.cached_links,
        player.keys,
        player.playback,
        player.server_cost,
        player.comparing,
        player.predictions,
        player.next_episode,
        scale.episodes,
        scale.steps,
        load.one_viewer,
        load.distant_viewers,
        scan.scan,
        questions.filters,
        questions.conditions,
        look.ranking,
        look.growth,
        scan.layouts,
        memory.memory,
        remote.remote,
        policy.policy,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(BENCHMARKS)}")
    parser.add_argument("--folder", type=Path, default=PROJECT / ".bench", help="keeps the peers and the data")
    parser.add_argument("--generated", action="store_true", help="do without the real footage in ../shared")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)!r}; choose from {', '.join(BENCHMARKS)}")
    shared = PROJECT.parent / "shared"
    is_real = not options.generated and (shared / "tools/large_lerobot.py").exists()
    shop, failed = Workshop(options.folder.resolve(), shared if is_real else None), []
    machine = f"{len(os.sched_getaffinity(0))} {platform.machine()} cores, Python {platform.python_version()}"
    print(f"{machine}, {'real' if is_real else 'generated'} footage")
    with tempfile.TemporaryDirectory() as scratch:
        isolate(scratch)
        for name in options.names or BENCHMARKS:
            print(f"\n## {name}\n")
            try:
                for line in markdown(BENCHMARKS[name](shop)):
                    print(line, flush=True)
            except Exception:  # noqa: BLE001 (a peer that will not install must not cost the other figures)
                traceback.print_exc()
                failed.append(name)
    if failed:
        print(f"\nThese could not be measured: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
