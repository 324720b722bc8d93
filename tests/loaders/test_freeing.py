"""A long-running server seldom collects cycles, so what leaves a cache must be freed without that."""

import gc

import pytest

from episode_browser import open_dataset
from episode_browser.analysis.checks import Depth, check_episode

from ..support import rlds
from ..support.formats import CASES
from ..support.recordings import meanings_of
from ..support.remote import restart


def left_in_cycles(source):
    def use():
        dataset = open_dataset(source)
        check_episode(dataset, 0, meanings_of(dataset), depth=Depth.FRAMES)
        restart()

    use()  # imports leave cycles of their own
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        use()
        gc.collect()
        return {type(each) for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


@pytest.mark.parametrize("name", [*CASES, "vima"])
def test_nothing_that_was_read_waits_for_the_collector(formats, tmp_path, name):
    kinds = left_in_cycles(rlds.write_vima(tmp_path) if name == "vima" else formats / name)
    holders = {"Episode", "LazySteps", "FileMetaData", "ParquetFile", "Table", "RecordBatch", "memoryview"}
    assert not holders & {kind.__name__ for kind in kinds}
