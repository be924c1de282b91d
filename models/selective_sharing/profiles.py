"""What is known of each language's word order, as a choice among *profiles*: whole settings of the features."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Self

import numpy as np

from gramzoo.corpora.languages import synonyms
from gramzoo.corpora.typology import FEATURES, UNKNOWN, UNORDERED, Atlas, WordOrder, stated_order

EVERY_LANGUAGE = ("any", "language")
"""The trait that all profiles have, whose weights are the ordering that languages share."""

Trait = tuple[str, str]
"""A feature with one of its values."""

Stated = Mapping[str, Mapping[str, str]]
"""Features as a user gives them, by language code."""


@dataclass(frozen=True, eq=False)
class Profiles:
    """The profiles that any of the languages may have, and which each may."""

    traits: tuple[Trait, ...]
    has: np.ndarray
    """[profile, trait]: one or zero."""
    prior: np.ndarray
    """[language, profile]: uniform over the profiles that agree with what is known of the language."""
    given: tuple[str, ...]
    """The features that are known of the target."""

    @classmethod
    def of(cls, orders: Sequence[WordOrder], options: Mapping[str, Sequence[str]]) -> Self:
        """A feature that a language's order lacks may have any of that feature's ``options``."""
        possible = [_completions(order, options) for order in orders]
        profiles = {profile: number for number, profile in enumerate(dict.fromkeys(chain(*possible)))}
        traits = sorted(set(chain(*profiles)), key=lambda trait: (list(options).index(trait[0]), trait[1]))
        has = np.array([[True, *(trait in profile for trait in traits)] for profile in profiles], np.float64)
        prior = np.zeros((len(orders), len(profiles)))
        for row, own in zip(prior, possible, strict=True):
            row[[profiles[profile] for profile in own]] = 1 / len(own)
        return cls((EVERY_LANGUAGE, *traits), has, prior, tuple(orders[0]))

    @classmethod
    def observed(cls, orders: Sequence[WordOrder]) -> Self:
        """A missing value may be any that another language has, since nothing can be learned about the rest.

        The lack of an order needs two such languages: learned from one, it would only mean being like that one.
        """
        languages = Counter(chain(*(order.items() for order in orders)))
        options = {
            name: [value for value in feature.values if languages[name, value] >= (2 if value in UNORDERED else 1)]
            for name, feature in FEATURES.items()
        }
        return cls.of(orders, options)

    @classmethod
    def latent(cls, languages: int, features: int) -> Self:
        """Binary features that are known for no language. With none, all languages have one ordering."""
        return cls.of([{}] * languages, {f"latent {number + 1}": ("on", "off") for number in range(features)})

    def posterior(self, choice: np.ndarray) -> dict[str, dict[str, float]]:
        """From one language's probabilities of the profiles, those of each feature's values, the likeliest first."""
        features: dict[str, dict[str, float]] = {name: {} for name, _ in self.traits[1:]}
        for chance, (name, value) in sorted(zip(choice @ self.has[:, 1:], self.traits[1:], strict=True), reverse=True):
            if chance > 0:
                features[name][value] = min(float(chance), 1.0)
        return {name: values for name, values in features.items() if values}

    def describe(self, choice: np.ndarray) -> list[str]:
        """The target's features, with probabilities for those that were not given."""
        candidates, lines = self.posterior(self.prior[0]), []
        for name, values in self.posterior(choice).items():
            shown = ", ".join(f"{value} {chance:.0%}" for value, chance in values.items() if chance >= 0.005)
            if len(candidates[name]) == 1:
                shown = next(iter(values)) + " (assumed: the only value among the sources)" * (name not in self.given)
            lines.append(f"  {name:<14}{shown}")
        return ["The target's word order; percentages mark what was inferred:", *lines] if lines else []


def _completions(order: WordOrder, options: Mapping[str, Sequence[str]]) -> list[tuple[Trait, ...]]:
    values = {name: [order[name]] if name in order else options[name] for name in options}
    return list(product(*([(name, value) for value in own] for name, own in values.items() if own)))


def check_codes(codes: Sequence[str], stated: Stated) -> None:
    """What can be checked without WALS. Here and below, the first code is the target's."""
    _require_distinct(codes, [synonyms(code) for code in codes])
    for code, order in stated.items():
        if not any(synonyms(code) == synonyms(known) for known in codes):
            raise ValueError(f"features are stated for {code!r}, which is neither the target nor a source")
        stated_order(order)


def word_orders(codes: Sequence[str], stated: Stated, wals: str | None) -> dict[str, WordOrder]:
    """What WALS says of each language, overridden by what is stated, under the code with WALS's name for it.

    A language need not be in WALS if all its features are stated, if only as unknown. Where that holds for every
    language, WALS is not opened unasked.
    """
    overrides: dict[str, dict[str, str]] = {code: {} for code in codes}
    for code, (named, order) in product(codes, stated.items()):
        if synonyms(code) == synonyms(named):
            overrides[code] |= stated_order(order)
    complete = all(len(order) == len(FEATURES) for order in overrides.values())
    atlas = Atlas({}) if complete and wals is None else Atlas.read(wals)
    orders: dict[str, WordOrder] = {}
    identities = []
    for code, own in overrides.items():
        language = atlas.find(code)
        if not (language or len(own) == len(FEATURES)):
            raise ValueError(
                f"WALS has no language {code!r}; did you mean {' or '.join(atlas.suggest(code))}? For a language "
                f"that it lacks, give --feature {code}:all={UNKNOWN} or use --typology latent"
            )
        order = {**(language.order if language else {}), **own}
        title = f"{code} ({language.name})" if language else code
        orders[title] = {name: value for name, value in order.items() if value != UNKNOWN}
        identities.append(f"wals:{language.id}" if language else code)
    _require_distinct(codes, identities)
    return orders


def _require_distinct(codes: Sequence[str], identities: Sequence[Hashable]) -> None:
    for number, (code, identity) in enumerate(zip(codes, identities, strict=True)):
        first = identities.index(identity)
        if first == 0 < number:
            raise ValueError(
                f"the source {code!r} is the target language {codes[0]!r}; sources must be other languages"
            )
        if first < number:
            raise ValueError(f"the sources {codes[first]!r} and {code!r} are one language; give its files one code")
