"""Turns Python's arguments into the library's."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InvalidArgument

Array: TypeAlias = NDArray[Any]
PerAxis: TypeAlias = float | np.number[Any] | Sequence[float] | Array
Options = TypeVar("Options")


class Bar(Protocol):
    """What voxcl uses of a tqdm bar."""

    @property
    def n(self) -> float: ...
    def update(self, n: Any, /) -> object: ...


Progress: TypeAlias = Callable[[int, int], object] | Bar


def per_axis(value: PerAxis, dimension: int, name: str, rest: float = 0) -> tuple[Any, ...]:
    """Three values, from one for all axes or one for each. `rest` stands for z in 2D."""
    if isinstance(value, str):
        raise TypeError(f"{name} takes numbers, not {value!r}")
    try:
        values = tuple(value)  # type: ignore[arg-type]
    except TypeError:
        values = (value,) * dimension
    if any(each is None for each in values):
        raise TypeError(f"{name} takes numbers, not {value!r}")
    if len(values) != dimension:
        raise InvalidArgument(f"{name} takes 1 or {dimension} values here, not {len(values)}")
    return values + (rest,) * (3 - dimension)


def counts_per_axis(value: PerAxis, dimension: int, name: str, rest: int = 0) -> tuple[int, ...]:
    counts = tuple(map(operator.index, per_axis(value, dimension, name, rest)))
    if min(counts) < 0:
        raise InvalidArgument(f"{name} is {value}, but cannot be negative")
    return counts


def rows_of(values: ArrayLike, columns: int, name: str) -> NDArray[np.float64]:
    rows = np.ascontiguousarray(values, np.float64)
    if rows.ndim != 2 or rows.shape[1] != columns:
        raise InvalidArgument(f"{name} must have the shape (N, {columns}), not {rows.shape}")
    return rows


def configured(options: Options, given: Mapping[str, object]) -> Options:
    """Sets the given ones of the library's options, so that each default stands only there."""
    for name, value in given.items():
        if not isinstance(getattr(type(options), name, None), property):
            raise TypeError(f"there is no option named {name!r}")
        if value is not None:
            try:
                setattr(options, name, bool(value) if type(value) is np.bool_ else value)
            except TypeError:
                raise TypeError(f"{name} cannot be {value!r}") from None
    return options


def take(given: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Moves the named options out of `given`."""
    return {name: given.pop(name) for name in names if name in given}


def as_callback(progress: Progress | None) -> Callable[[int, int], None] | None:
    if progress is None:
        return None
    told: Any = progress
    if not callable(told) and not hasattr(told, "update"):
        raise TypeError(f"progress is a function of done and total, or a tqdm bar, not {told!r}")
    first = getattr(told, "n", 0)

    def report(done: int, total: int) -> None:
        if callable(told):
            told(done, total)
        else:
            told.total = first + total
            told.update(first + done - told.n)

    return report
