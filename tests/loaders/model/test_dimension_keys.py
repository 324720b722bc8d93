"""How a layout names a field's dimensions."""

import pytest

from loaders.model import keyed, keys_naming

LABELS = ["a", "b", "c", "d", "e", "grip"]


def test_the_most_specific_key_comes_last():
    keys = ["state[c]", "state[2:4]", "state[0:6]", "state", "action[2:4]", "state[3:5]", "state[0:2]"]
    assert keys_naming(keys, "state", 2, "c") == ["state", "state[0:6]", "state[2:4]", "state[c]"]


def test_runs_and_whole_fields_take_one_key():
    assert keyed("state", LABELS, ["x"] * 6) == {"state": "x"}
    assert keyed("state", LABELS, [None, "x", "x", "x", None, "y"]) == {"state[1:4]": "x", "state[grip]": "y"}
    assert keyed("state", LABELS, [None] * 6) == {}


@pytest.mark.parametrize("labels", [["m", "m", "m"], ["1", "2", "3"], ["0:3", "b", "c"], ["0", "1", "2"]])
@pytest.mark.parametrize("column", range(3))
def test_a_key_names_only_its_own_dimension_whatever_the_labels(labels, column):
    keys = keyed("state", labels, ["x" if at == column else None for at in range(3)])
    assert [at for at, label in enumerate(labels) if keys_naming(keys, "state", at, label)] == [column]
