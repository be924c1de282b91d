"""Inference methods, which read any program, and the driver that runs them."""

from gramzoo.inference.checkpoints import Checkpoints
from gramzoo.inference.coordinate_descent import CoordinateDescent
from gramzoo.inference.driver import fit
from gramzoo.inference.em import EM
from gramzoo.inference.gibbs import Gibbs
from gramzoo.inference.nuts import NUTS
from gramzoo.inference.result import Result
from gramzoo.inference.svi import SVI

__all__ = ["EM", "NUTS", "SVI", "Checkpoints", "CoordinateDescent", "Gibbs", "Result", "fit"]
