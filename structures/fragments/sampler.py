"""Collapsed samplers for a tree-substitution grammar with one Dirichlet process for each root label.

The state is a flag on each labelled node that says whether a fragment starts there. The local sampler flips one flag
at a time (Cohn, Goldwater and Blunsom 2009); the blocked one redraws a tree's flags together (Cohn and Blunsom 2010).
"""

from typing import NamedTuple

import numpy as np

from gramzoo.structures.compiled import Floats, Ints, bare_kernel, kernel
from gramzoo.structures.count_table import CountTable, add, count_of, with_room
from gramzoo.structures.fragments.matching import Process, fragment_key, index_fragments, index_node, match, weigh
from gramzoo.structures.fragments.rules import RULE, RuleTrees
from gramzoo.structures.hypergraph import HEAD, LEFT, NONE, RIGHT, derive, inside
from gramzoo.structures.outcomes import Outcomes
from gramzoo.structures.ragged import sum_by
from gramzoo.structures.restaurant import (
    Likelihood,
    Prior,
    Restaurant,
    concentration_likelihood,
    draw_tables,
    log_arrivals,
    log_dishes,
    log_weight,
    stop_likelihood,
    summarise,
)


class _Cuts(NamedTuple):
    """The nodes and their flags, and for the part of its fragment that lies under each, a key and a base score."""

    nodes: Ints
    above: Ints
    split: Ints
    keys: Ints
    log_bases: Floats


class FragmentSampler(Restaurant):
    """Samples how the trees are cut into fragments. The prior holds ``concentration`` and ``stop``.

    ``base`` has a log-probability for each rule: see ``Rules.pcfg_base`` and ``Rules.poisson_base``. At the start,
    each node is split with the probability ``initial_split``.
    """

    def __init__(
        self,
        trees: RuleTrees,
        base: Floats,
        random: np.random.Generator,
        *,
        blocked: bool = False,
        initial_split: float = 1.0,
    ) -> None:
        self.trees, self.base, self.blocked = trees, base, blocked
        size = len(trees.nodes)
        above = np.full(size + 1, NONE, dtype=np.int32)
        above[trees.nodes[:, LEFT]] = above[trees.nodes[:, RIGHT]] = trees.nodes[:, HEAD]
        split = (random.random(size) < initial_split).astype(np.int8)
        split[trees.offsets[:-1]] = 1
        self._cuts = _Cuts(trees.nodes, above, split, np.zeros(size, dtype=np.int64), np.zeros(size))
        self._outcomes: Outcomes | None = None
        self._acceptance = 1.0
        fragments = self.outcomes()
        self._totals = self._by_root(fragments.counts)
        self._table, slots = index_fragments(trees.rules, fragments)
        if not blocked:
            self._table = _only(self._table, slots)

    @property
    def split(self) -> Ints:
        """For each labelled node in preorder, whether a fragment starts there."""
        return self._cuts.split

    def sweep(self, prior: Prior, temperature: float, random: np.random.Generator) -> None:
        process = Process.of(self.trees.rules, self.base, prior)
        self._table, self._acceptance = (_sweep_blocked if self.blocked else _sweep_local)(
            self._cuts, self.trees.offsets, self._table, self._totals, process, float(temperature), random
        )
        self._outcomes = None

    def outcomes(self) -> Outcomes:
        if self._outcomes is None:
            self._outcomes = self.trees.fragments(self.split)
        return self._outcomes

    def boundaries(self) -> Ints:
        return self.split.copy()

    def _by_root(self, values: Floats | Ints) -> Floats:
        return sum_by(self.trees.rules.roots(self.outcomes()), values, self.trees.rules.labels)

    def _log_masses(self, prior: Prior) -> Floats:
        rules, fragments = self.trees.rules, self.outcomes()
        log_concentration = Process.of(rules, self.base, prior).log_concentration
        return log_concentration[rules.roots(fragments)] + rules.log_base(fragments, self.base, prior["stop"])

    def log_joint(self, prior: Prior) -> float:
        dishes = log_dishes(self.outcomes().counts, self._log_masses(prior))
        return dishes + float(log_arrivals(np.asarray(prior["concentration"]), self._totals).sum())

    def likelihoods(self, prior: Prior, random: np.random.Generator) -> dict[str, Likelihood]:
        rules, fragments = self.trees.rules, self.outcomes()
        tables = draw_tables(fragments.counts, self._log_masses(prior), random)
        symbols = len(rules) + rules.labels
        draws = sum_by(fragments.symbols % symbols, np.repeat(tables, fragments.sizes), symbols)
        expansions = sum_by(rules.parents, draws[: len(rules)], rules.labels) - self._by_root(tables)
        return {
            "concentration": concentration_likelihood(self._by_root(tables), self._totals.copy()),
            "stop": stop_likelihood(draws[len(rules) :][::-1], expansions),
        }

    def statistics(self) -> dict[str, float]:
        fragments = self.outcomes()
        return summarise(fragments.counts, fragments.sum_over(fragments.symbols >= 0), self._acceptance)


@kernel
def _only(table: CountTable, slots: Ints) -> CountTable:
    """A table of some slots of another. Local moves need no index of parts, and run faster without."""
    smaller = with_room(np.zeros(2, dtype=table.dtype), len(slots))
    for slot in slots:
        add(smaller, table[slot]["key"], table[slot]["count"])
    return smaller


@bare_kernel
def _child_key(split: Ints, keys: Ints, child: int) -> int:
    return 0 if child == NONE or split[child] else keys[child]


@bare_kernel
def _describe(cuts: _Cuts, start: int, end: int, process: Process) -> None:
    """Bring the keys and base scores of one tree up to date with its flags."""
    nodes, _, split, keys, log_bases = cuts
    for node in range(end - 1, start - 1, -1):
        rule, left, right = nodes[node, RULE], nodes[node, LEFT], nodes[node, RIGHT]
        keys[node] = fragment_key(rule, _child_key(split, keys, left), _child_key(split, keys, right))
        log_base = process.base[rule]
        for child in (left, right):
            if child != NONE:
                label = process.parents[nodes[child, RULE]]
                log_base += process.log_stop[label] if split[child] else process.log_expand[label] + log_bases[child]
        log_bases[node] = log_base


@kernel
def _sweep_local(
    cuts: _Cuts,
    offsets: Ints,
    table: CountTable,
    totals: Floats,
    process: Process,
    temperature: float,
    random: np.random.Generator,
) -> tuple[CountTable, float]:
    flipped = np.empty(len(cuts.keys), dtype=np.int64)
    stop_odds = np.exp(process.log_stop - process.log_expand)
    for tree in range(len(offsets) - 1):
        start, end = offsets[tree], offsets[tree + 1]
        table = with_room(table, end - start)
        _describe(cuts, start, end, process)
        _flip_nodes(cuts, start, end, table, totals, process, stop_odds, flipped, temperature, random)
    return table, 1.0


@kernel
def _flip_nodes(
    cuts: _Cuts,
    start: int,
    end: int,
    table: CountTable,
    totals: Floats,
    process: Process,
    stop_odds: Floats,
    flipped: Ints,
    temperature: float,
    random: np.random.Generator,
) -> None:
    """Resample one tree's flags. In preorder, what lies under a node is still as ``_describe`` found it."""
    nodes, above, split, keys, log_bases = cuts
    for node in range(start + 1, end):
        was_split = split[node]
        # Climb to the root of the fragment above, noting the keys that a flip would give.
        root, key = node, keys[node] if was_split else 0
        while root == node or not split[root]:
            child, root = root, above[root]
            left = key if nodes[root, LEFT] == child else _child_key(split, keys, nodes[root, LEFT])
            right = key if nodes[root, RIGHT] == child else _child_key(split, keys, nodes[root, RIGHT])
            key = flipped[root] = fragment_key(nodes[root, RULE], left, right)
        label, root_label = process.parents[nodes[node, RULE]], process.parents[nodes[root, RULE]]
        lower = keys[node]
        upper, merged = (keys[root], key) if was_split else (key, keys[root])
        joining = log_bases[node] + process.log_expand[label] - process.log_stop[label]
        log_upper = process.log_concentration[root_label] + log_bases[root] - (0.0 if was_split else joining)

        # Counts leave out the fragments at this node, except that the lower one is drawn after the upper one.
        same = upper == lower
        merged_count = count_of(table, merged) - (1 - was_split)
        upper_count = count_of(table, upper) - was_split * (1 + same)
        lower_count = upper_count + 1 if same else count_of(table, lower) - was_split
        lower_total = totals[label] - was_split + process.concentration[label]
        if merged_count:
            upper_mass, lower_base = np.exp(log_upper), np.exp(log_bases[node])
            odds = (upper_count + upper_mass) * (lower_count + process.concentration[label] * lower_base)
            odds /= lower_total * (merged_count + upper_mass * lower_base / stop_odds[label])
        else:
            # The base probabilities cancel, which matters because those of large fragments underflow.
            odds = stop_odds[label] / lower_total
            odds *= 1.0 + (upper_count * np.exp(-log_upper) if upper_count else 0.0)
            odds *= process.concentration[label] + (lower_count * np.exp(-log_bases[node]) if lower_count else 0.0)
        if temperature != 1.0:
            odds **= 1.0 / temperature
        if (random.random() * (1.0 + odds) < 1.0) != was_split:
            continue

        change = -1.0 if was_split else 1.0
        add(table, upper, change)
        add(table, lower, change)
        add(table, merged, -change)
        totals[label] += change
        log_bases[root] -= change * joining
        split[node] = 1 - was_split
        ancestor = node
        while ancestor != root:
            ancestor = above[ancestor]
            keys[ancestor] = flipped[ancestor]


@bare_kernel
def _log_predictive(
    cuts: _Cuts, node: int, table: CountTable, totals: Floats, process: Process, temperature: float
) -> float:
    label = process.parents[cuts.nodes[node, RULE]]
    log_mass = process.log_concentration[label] + cuts.log_bases[node]
    weight = log_weight(count_of(table, cuts.keys[node]), log_mass, temperature)
    return weight - np.log(totals[label] + process.concentration[label]) / temperature


@bare_kernel
def _log_proposal(
    cuts: _Cuts, start: int, end: int, table: CountTable, totals: Floats, process: Process, temperature: float
) -> float:
    """The proposal's weight for the cuts of a tree that is not in the counts."""
    total = 0.0
    for node in range(start, end):
        if cuts.split[node]:
            total += _log_predictive(cuts, node, table, totals, process, temperature)
    return total


@bare_kernel
def _move_tree(
    cuts: _Cuts, start: int, end: int, table: CountTable, totals: Floats, process: Process, change: float
) -> float:
    """Add a tree's fragments one by one, or remove them, and return their log-probability given the other trees."""
    nodes, _, split, keys, _ = cuts
    total = 0.0
    for node in range(start, end):
        rule = nodes[node, RULE]
        if split[node] and change > 0:
            total += _log_predictive(cuts, node, table, totals, process, 1.0)
        left, right = _child_key(split, keys, nodes[node, LEFT]), _child_key(split, keys, nodes[node, RIGHT])
        index_node(table, rule, left, right, split[node] != 0, change)
        totals[process.parents[rule]] += change * split[node]
        if split[node] and change < 0:
            total += _log_predictive(cuts, node, table, totals, process, 1.0)
    return total


@kernel
def _sweep_blocked(
    cuts: _Cuts,
    offsets: Ints,
    table: CountTable,
    totals: Floats,
    process: Process,
    temperature: float,
    random: np.random.Generator,
) -> tuple[CountTable, float]:
    """Propose each tree's cuts from the counts of the others, then correct for the tree's effect on itself."""
    split, goals, rejected = cuts.split, np.zeros(1, dtype=np.int64), 0
    for tree in range(len(offsets) - 1):
        start, end = offsets[tree], offsets[tree + 1]
        table = with_room(table, 2 * (end - start))
        _describe(cuts, start, end, process)
        before = _move_tree(cuts, start, end, table, totals, process, -1.0) / temperature
        before -= _log_proposal(cuts, start, end, table, totals, process, temperature)
        previous = split[start:end].copy()

        forest = cuts.nodes[start:end]
        edges = match(forest, start, end - start, table, np.bool_(True))  # type: ignore[arg-type]
        weights = weigh(edges, forest, table, totals, process) / temperature
        split[start:end] = 0
        for row in derive(edges, weights, inside(edges, weights, np.bool_(False)), goals, random):  # type: ignore[arg-type]
            if edges[row, HEAD] < end - start:
                split[start + edges[row, HEAD]] = 1

        _describe(cuts, start, end, process)
        after = -_log_proposal(cuts, start, end, table, totals, process, temperature)
        after += _move_tree(cuts, start, end, table, totals, process, 1.0) / temperature
        if random.standard_exponential() < before - after:
            rejected += 1
            _move_tree(cuts, start, end, table, totals, process, -1.0)
            for node in range(start, end):
                split[node] = previous[node - start]
            _describe(cuts, start, end, process)
            _move_tree(cuts, start, end, table, totals, process, 1.0)
    return table, 1.0 - rejected / (len(offsets) - 1)
