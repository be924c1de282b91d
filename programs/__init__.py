"""The primitives that models are written in. ``gramzoo.programs.pyro_binding`` binds them to Pyro."""

from gramzoo.programs.energy import dot, squared
from gramzoo.programs.model import Defaults, Model
from gramzoo.programs.namespace import Namespace
from gramzoo.programs.simulation import generate
from gramzoo.programs.tracing import Trace

__all__ = ["Defaults", "Model", "Namespace", "Trace", "dot", "generate", "squared"]
