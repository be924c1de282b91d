"""``gramzoo typology``."""

import json
from typing import Annotated

from typer import Argument, Option

from gramzoo.cli.options import Json


def typology(
    run: Annotated[str, Argument(metavar="RUN", help="A folder that gramzoo fit selective-sharing wrote.")],
    head: Annotated[str | None, Option(metavar="TAG", help="Only the weights of this head.")] = None,
    dependent: Annotated[str | None, Option(metavar="TAG", help="Only the weights of this dependent.")] = None,
    top: Annotated[int, Option(min=1, max=200, help="Show this many of the highest weights and of the lowest.")] = 10,
    plot: Annotated[str | None, Option(metavar="FILE", help="Also draw the weights, as .png or .svg.")] = None,
    as_json: Json = False,
) -> None:
    """Show a selective-sharing run's ordering weights, and its target's word order."""
    from gramzoo.evaluation.word_order import (
        extremes,
        ordering_weights,
        plot_weights,
        pooled,
        weights_table,
        word_order,
    )
    from gramzoo.storage import load

    result = load(run)
    weights = extremes(ordering_weights(result, head, dependent), top)
    if plot is not None:
        plot_weights(weights).save(plot)
    if as_json:
        print(json.dumps({"word_order": word_order(result), "weights": [each._asdict() for each in weights]}))
        return
    print(*result.model.describe(result.inventory, {"typology": pooled(result, "typology")}), sep="\n")
    print(f"\nOrdering weights, as log-odds:\n{weights_table(weights)}")
