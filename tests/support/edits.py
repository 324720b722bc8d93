"""Small random damage to bytes, for property tests."""

from hypothesis import strategies as st

# A position as a share of the length, how many bytes to take out there, and what to put in.
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3) | st.just(b"\xff" * 9)), min_size=1, max_size=4
)


def edited(data, edits):
    for share, removed, inserted in edits:
        at = int(share * len(data))
        data = data[:at] + inserted + data[at + removed :]
    return data
