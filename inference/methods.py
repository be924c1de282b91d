"""The methods by name."""

from typing import Any

from gramzoo.inference.backend import Backend
from gramzoo.inference.coordinate_descent import CoordinateDescent
from gramzoo.inference.em import EM
from gramzoo.inference.gibbs import Gibbs
from gramzoo.inference.nuts import NUTS
from gramzoo.inference.svi import SVI
from gramzoo.programs.checks import require_choice

EVERYWHERE = ("em", "gibbs", "svi", "cd")
"""The methods that need nothing of a program."""

METHODS: dict[str, type[Backend[Any]]] = {method.name: method for method in (EM, Gibbs, SVI, CoordinateDescent, NUTS)}


def method_named(name: str) -> Backend[Any]:
    require_choice("the method", name, list(METHODS))
    return METHODS[name]()
