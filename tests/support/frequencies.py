from collections import Counter


def distance_from(exact, draws):
    """The total variation between exact weights, in any scale, and the frequencies of some draws."""
    total, seen = sum(exact.values()), Counter(draws)
    assert all(exact[outcome] > 0 for outcome in seen)
    return sum(abs(weight / total - seen[outcome] / len(draws)) for outcome, weight in exact.items()) / 2
