"""A user's own model on the command line. Its file is run only when the user names it."""

import importlib.util
import sys
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_type_hints

from typer import Option

from gramzoo.cli.fit import Training, fit_command

if TYPE_CHECKING:
    from gramzoo.inference import Result
    from gramzoo.programs import Model

_HELP = "Your own model: a Python file, and the name of the class in it."
OwnModel = Annotated[str | None, Option(metavar="FILE:CLASS", help=_HELP)]


def own_class(option: str) -> "type[Model[Any, Any]]":
    from gramzoo.programs import Model

    file, _, name = option.rpartition(":")
    specification = importlib.util.spec_from_file_location(f"gramzoo_own_{Path(file).stem}", file)
    if specification is None or specification.loader is None:
        raise ValueError(f"--model takes a .py file and a class, as in mixture.py:Mixture, not {option!r}")
    sys.path.append(str(Path(file).resolve().parent))  # For files beside it; last, so that none hides a library.
    module = sys.modules[specification.name] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    found = getattr(module, name, None)
    if not (isinstance(found, type) and issubclass(found, Model)):
        raise ValueError(f"{file} has no model class named {name!r}")
    return found


def open_run(run: str, model: str | None) -> "Result":
    from gramzoo.storage import load

    classes = [] if model is None else [own_class(model)]
    result = load(run, *classes)
    if classes and type(result.model) is not classes[0]:
        raise ValueError(f"{run} was made with {type(result.model).__name__}, so --model would have no effect")
    return result


@fit_command
def own(
    training: Training,
    model: Annotated[str, Option(metavar="FILE:CLASS", help=_HELP)],
    setting: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A field of the class. Repeatable.")
    ] = None,
) -> Any:
    """A model of your own."""
    kind = own_class(model)
    given = training.settings()
    for name, value in (_setting(kind, text) for text in setting or ()):
        if given.setdefault(name, value) != value:
            raise ValueError(f"{name} is given two values")
    chosen = kind(**given)
    return training.fit(chosen, chosen.read(*training.train, format=training.format))


def _setting(kind: "type[Model[Any, Any]]", text: str) -> tuple[str, Any]:
    """A field's value, converted to its annotated type. That of a dictionary is the name of its file."""
    import msgspec

    from gramzoo.corpora import TagDictionary

    name, _, value = text.partition("=")
    names = [field.name for field in fields(kind)]
    if name not in names or not value:
        raise ValueError(f"--set takes NAME=VALUE for one of {', '.join(names)}, not {text!r}")
    wanted = get_type_hints(kind)[name]
    if wanted in (TagDictionary, TagDictionary | None):
        return name, TagDictionary.read(value)
    try:
        return name, msgspec.convert(value, wanted, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"--set {text}: {error}") from None
