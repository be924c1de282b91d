"""A chain's state as bytes and back, without pickles and without its method's help.

The state is walked, and written as a graph of plain values. What it shares with the problem, and the functions and
structures that ``init`` gave it, are not written but named, and found again in a state that ``init`` has just made.
Thawing imports nothing and calls nothing: it allocates plain objects of known classes, and sets their attributes.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import FunctionType
from typing import Any

import msgspec
import numpy as np

from gramzoo.corpora import Corpus
from gramzoo.inference.memory import Memory, array_in, restored
from gramzoo.programs.model import Model
from gramzoo.structures.structure import Structure

_SIMPLE = {type(None), bool, int, float, str, bytes}
_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, defaultdict, Counter)}
_FACTORIES = {kind.__name__: kind for kind in (list, dict, set, int, float)}
_BIT_GENERATORS = {name: getattr(np.random, name) for name in ("PCG64", "PCG64DXSM", "Philox", "SFC64", "MT19937")}


class Unfreezable(ValueError):
    """The state holds something that is not plain data."""


class Freezer:
    """Freezes and thaws the states of one chain.

    ``shared`` is what never changes, and ``fresh`` the state before its first step. Objects in a state may be of the
    classes found in those two, of gramzoo's, and of those defined beside the classes of the ``owners``.
    """

    def __init__(self, shared: object = None, fresh: object = None, owners: Iterable[object] = ()) -> None:
        self._modules = {type(owner).__module__ for owner in owners}
        self._classes: dict[str, type] = {}
        self._fixed: dict[str, object] = {}
        seen: set[int] = set()
        self._survey(shared, "shared", seen, constant=True)
        self._survey(fresh, "state", seen, constant=False)
        self._names = {id(value): name for name, value in self._fixed.items()}

    def _survey(self, value: object, path: str, seen: set[int], constant: bool) -> None:
        if type(value) in _SIMPLE or isinstance(value, np.generic) or id(value) in seen:
            return
        seen.add(id(value))
        self._classes[_name(type(value))] = type(value)
        whole = isinstance(value, Corpus | Model | FunctionType | type)
        whole = whole or (callable(value) and hasattr(value, "__wrapped__"))
        whole = whole or (isinstance(value, Structure) and not constant)
        if whole or (constant and not isinstance(value, tuple)):
            self._fixed[path] = value
        for key, part in () if whole else _parts(value):
            if type(part) not in _SIMPLE:
                self._survey(part, f"{path}/{key}", seen, constant)

    def _class(self, name: str) -> Any:
        module, _, short = name.partition(":")
        kind: Any = self._classes.get(name)
        if kind is None and (module.startswith("gramzoo.") or module in self._modules) and module in sys.modules:
            kind = vars(sys.modules[module]).get(short)
        if not (isinstance(kind, type) and _name(kind) == name and (_is_plain(kind) or _is_named_tuple(kind))):
            raise Unfreezable(f"a checkpoint cannot hold a {short}")
        return kind

    def freeze(self, state: object) -> bytes:
        nodes: list[Any] = []
        numbers: dict[int, tuple[int, object]] = {}  # The object is held, so that no other comes to have its id.
        memory = Memory()

        def put(value: Any) -> Any:
            """A simple value as it is, and any other as the number of its node, in a list."""
            if type(value) in _SIMPLE and not (type(value) is int and value.bit_length() > 63):
                return value
            if id(value) not in numbers:
                numbers[id(value)] = (number := len(nodes)), value
                nodes.append(None)
                nodes[number] = describe(value)
            return [numbers[id(value)][0]]

        def describe(value: Any) -> list[Any]:
            kind = type(value)
            if id(value) in self._names:
                return ["fixed", self._names[id(value)]]
            if kind is int:
                return ["integer", str(value)]
            if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
                form = "array" if kind is np.ndarray else "scalar"
                return [form, put(np.lib.format.dtype_to_descr(value.dtype)), memory.add(np.asarray(value))]
            if kind is np.random.Generator:
                return ["generator", put(value.bit_generator.state), put(value.bit_generator.seed_seq.state)]
            if kind is slice:
                return ["slice", *map(put, (value.start, value.stop, value.step))]
            if kind in _SEQUENCES.values():
                return ["sequence", kind.__name__, *map(put, value)]
            factory = getattr(value, "default_factory", None)
            if kind in _MAPPINGS.values() and factory in (None, *_FACTORIES.values()):
                pairs = ([put(key), put(part)] for key, part in value.items())
                return ["mapping", kind.__name__, factory and factory.__name__, *pairs]
            if _is_named_tuple(self._class(_name(kind))):
                return ["record", _name(kind), *map(put, value)]
            return ["object", _name(kind), {name: put(part) for name, part in _attributes(value).items()}]

        root = put(state)
        return msgspec.msgpack.encode([root, nodes, *memory.laid_out()])

    def thaw(self, frozen: bytes) -> Any:
        """The state that was frozen. It shares no array or list with any other, but for what is ``shared``."""
        made: dict[int, Any] = {}

        def get(item: Any) -> Any:
            if not isinstance(item, list):
                return item
            if item[0] not in made:
                made[item[0]] = make(item[0])
            return made[item[0]]

        def make(number: int) -> Any:
            match nodes[number]:
                case ["fixed", name]:
                    return self._fixed[name]
                case ["integer", digits]:
                    return int(digits)
                case ["array" | "scalar" as form, dtype, place]:
                    array = array_in(stretches, places[place], np.lib.format.descr_to_dtype(get(dtype)))
                    return array if form == "array" else array[()]
                case ["generator", state, seed]:
                    bits = _BIT_GENERATORS[get(state)["bit_generator"]](np.random.SeedSequence(**get(seed)))
                    bits.state = get(state)
                    return np.random.Generator(bits)
                case ["slice", *limits]:
                    return slice(*map(get, limits))
                case ["sequence", "list", *items]:
                    made[number] = []  # Before its items, which may lead back to it.
                    made[number].extend(map(get, items))
                case ["sequence", kind, *items]:
                    return _SEQUENCES[kind](map(get, items))
                case ["mapping", kind, factory, *pairs]:
                    made[number] = defaultdict(_FACTORIES[factory]) if factory else _MAPPINGS[kind]()
                    for key, part in pairs:
                        made[number][get(key)] = get(part)
                case ["record", name, *items]:
                    return tuple.__new__(self._class(name), map(get, items))
                case ["object", name, attributes]:
                    made[number] = object.__new__(self._class(name))
                    for key, part in attributes.items():
                        object.__setattr__(made[number], key, get(part))
            return made[number]

        try:
            root, nodes, places, contents = msgspec.msgpack.decode(frozen)
            stretches = [restored(content) for content in contents]
            return get(root)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(f"a checkpoint does not fit this model and method: {error}") from None


def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def _is_plain(kind: type) -> bool:
    """Whether an instance is nothing but its attributes, and does nothing when it goes."""
    return kind.__new__ is object.__new__ and not hasattr(kind, "__del__")


def _is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def _attributes(value: object) -> dict[str, Any]:
    state: Any = object.__getstate__(value)
    named, slotted = state if isinstance(state, tuple) else (state, None)
    return {**(named or {}), **(slotted or {})}


def _parts(value: object) -> Iterator[tuple[object, object]]:
    """What an object holds, without its caches, so that the answer does not depend on what has been run."""
    if isinstance(value, dict):
        for number, (key, part) in enumerate(list(value.items())):
            yield repr(key) if type(key) in _SIMPLE else f"#{number}", part
    elif isinstance(value, list | tuple):
        yield from enumerate(value)
    elif _is_plain(type(value)):
        for name, part in _attributes(value).items():
            if not isinstance(getattr(type(value), name, None), cached_property):
                yield name, part
