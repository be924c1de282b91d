"""Refusing a bad setting in one line."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def require_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(str, choices))}, not {value!r}")


def require_count(name: str, value: Any, least: int = 1, most: float = np.inf) -> None:
    if not isinstance(value, int | np.integer) or isinstance(value, bool) or not least <= value <= most:
        limits = f"from {least} up" if most == np.inf else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {limits}, not {value!r}")


def require_chance(name: str, value: Any) -> None:
    if not isinstance(value, float | np.floating) or not 0 < value < 1:
        raise ValueError(f"{name} must be a probability above 0 and below 1, not {value!r}")


def require_positive(name: str, value: Any, or_zero: bool = False) -> None:
    """The limits are far outside any use, and keep products of such numbers within floating point."""
    is_number = isinstance(value, int | float | np.number)
    if not is_number or not (1e-20 <= value <= 1e12 or (or_zero and value == 0)):
        zero = "zero or " if or_zero else ""
        raise ValueError(f"{name} must be {zero}a positive number, from 1e-20 to 1e12, not {value!r}")
