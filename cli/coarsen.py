"""``gramzoo coarsen``."""

from typing import Annotated

from typer import Argument

from gramzoo.cli.options import Out, check_output


def coarsen(
    text: Annotated[str, Argument(metavar="INPUT", help="CoNLL with UD tags; - is standard input.")], out: Out = "-"
) -> None:
    """Map UD's tags onto the twelve of the Universal Dependency Treebanks."""
    from gramzoo.corpora import read_batches, write
    from gramzoo.corpora.heads import coarsened

    check_output(out, text)
    write(map(coarsened, read_batches(text)), out)
