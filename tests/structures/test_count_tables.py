from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramzoo.structures.count_table import add, count_of, empty_table, with_room
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.restaurant import draw_tables, log_arrivals, log_dishes

# Keys that agree in their low bits collide, and those just under a power of two wrap around the table's end.
KEYS = st.builds(lambda high, low: high * 1024 + low, st.integers(-3, 3), st.integers(-2, 1))


@given(st.lists(st.tuples(KEYS, st.sampled_from([-1.0, 1.0])), min_size=60, max_size=200))
def test_the_table_counts_like_a_dictionary(changes):
    table, expected = empty_table(), Counter()
    for key, change in changes:
        table = with_room(table, 1)
        expected[key] += change
        assert add(table, key, change) == expected[key]
        assert {key: count_of(table, key) for key in expected} == dict(expected)
    assert table[-1]["count"] == sum(count != 0 for count in expected.values())


@given(st.lists(st.lists(st.lists(st.integers(-2, 2), min_size=1, max_size=3).map(tuple)), min_size=1))
def test_outcomes_average_over_draws(draws):
    mean = Outcomes.mean([Outcomes.of(draw) for draw in draws])
    expected = Counter(outcome for draw in draws for outcome in draw)
    assert mean.sequences() == list(expected)
    assert mean.counts * len(draws) == pytest.approx(list(expected.values()))
    assert mean.commonest(2).sequences() == [outcome for outcome, _ in expected.most_common(2)]


@given(st.lists(st.integers(0, 3), min_size=1), st.floats(0.01, 100))
def test_the_marginal_is_the_product_of_predictive_probabilities(dishes, concentration):
    base, seen, expected = np.array([0.1, 0.2, 0.3, 0.4]), Counter(), 0.0
    for dish in dishes:
        expected += np.log((seen[dish] + concentration * base[dish]) / (seen.total() + concentration))
        seen[dish] += 1
    numerator = log_dishes(np.array(list(seen.values()), dtype=float), np.log(concentration * base[list(seen)]))
    assert numerator + log_arrivals(concentration, len(dishes)) == pytest.approx(expected)


def test_the_number_of_tables_has_the_right_mean():
    tables = draw_tables(np.full(4000, 10.0), np.full(4000, np.log(2.0)), np.random.default_rng(0))
    assert tables.mean() == pytest.approx(sum(2 / (2 + seated) for seated in range(10)), abs=0.06)
