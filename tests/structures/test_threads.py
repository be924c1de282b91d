import threading

import pytest

from gramzoo.structures.threads import map_threads, use_threads


def test_nested_maps_keep_order_and_share_one_budget():
    def inner(number):
        return map_threads(lambda offset: (number + offset, threading.get_ident()), range(5))

    with use_threads(2):
        outputs = [output for part in map_threads(inner, range(0, 20, 5)) for output in part]
    assert [number for number, _ in outputs] == list(range(20))
    assert len({thread for _, thread in outputs}) <= 2


def test_items_really_run_at_once():
    barrier = threading.Barrier(3)
    with use_threads(3):
        assert sorted(map_threads(lambda _: barrier.wait(60), range(3))) == [0, 1, 2]


def test_an_error_on_any_thread_reaches_the_caller():
    with use_threads(2), pytest.raises(ZeroDivisionError):
        map_threads(lambda number: 1 / number, [3, 0, 1])
