import sys
from collections import defaultdict

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gramzoo.inference.freezing import Freezer
from gramzoo.inference.history import History

LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
ARRAYS = arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0, max_side=3))
STATES = st.recursive(
    LEAVES | ARRAYS | ARRAYS.map(np.transpose),
    lambda parts: st.lists(parts) | st.tuples(parts, parts) | st.dictionaries(st.integers() | st.text(), parts),
    max_leaves=8,
)


def again(state):
    return Freezer().thaw(Freezer().freeze(state))


@given(STATES)
def test_plain_data_comes_back(state):
    assert repr(again(state)) == repr(state)


def test_views_strides_alignment_and_cycles_come_back():
    table, loop = np.arange(24.0).reshape(4, 6), defaultdict(list)
    loop["self"].append(loop)
    views = [table[1:, ::-2].T, table[3], np.broadcast_to(table[0, 0], (2, 2))]
    thawed, looped = again((views, loop))
    assert looped["self"][0] is looped
    for view, original in zip(thawed, views, strict=True):
        np.testing.assert_array_equal(view, original)
        assert (view.strides, view.flags.writeable) == (original.strides, original.flags.writeable)
        assert view.ctypes.data % 64 == original.ctypes.data % 64
    thawed[1][5] = -1.0
    assert thawed[0][0, 2] == -1.0


def test_what_is_shared_is_named_and_not_copied():
    one, other = ({"corpus": np.zeros(10_000)} for _ in range(2))
    frozen = Freezer(one).freeze([one["corpus"]])
    assert len(frozen) < 200
    assert Freezer(other).thaw(frozen)[0] is other["corpus"]


@pytest.mark.parametrize(
    ("node", "place"),
    [
        (["object", "subprocess:Popen", {}], None),
        (["object", "this:Zen", {}], None),
        (["object", "gramzoo.inference.freezing:defaultdict", {}], None),
        (["record", "gramzoo.inference.freezing:_name"], None),
        (["mapping", "defaultdict", "exit"], None),
        (["array", "|O", 0], [0, 0, [1], [8], True]),
        (["array", "<f8", 0], [0, 0, [2], [8], True]),
        (["array", "<f8", 0], [0, 0, [2], [-8], True]),
        (["array", "<f8", 0], [1, 0, [2], [8], True]),
    ],
)
def test_thawing_makes_only_known_classes_and_arrays_of_its_own_bytes(node, place):
    with pytest.raises(ValueError, match="does not fit"):
        Freezer().thaw(msgspec.msgpack.encode([[0], [node], [place], [bytes(8), b""]]))
    assert "this" not in sys.modules


def test_a_history_is_its_records():
    records, history = [{"flag": step < 3, "count": step, "late": step and step / 2} for step in range(9)], History()
    for record in records:
        history.append(record)
    assert (history[-3:], history[0], list(history)) == (records[-3:], records[0], records)
    assert [column.dtype for column in history.arrays().values()] == [bool, int, float]
