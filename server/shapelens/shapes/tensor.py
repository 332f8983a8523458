"""What is known of one tensor."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from shapelens.shapes.dims import Dim, Expr, product, show

Shape: TypeAlias = tuple[Dim, ...]
Element: TypeAlias = int | float | bool | str | Expr | None

MAX_RANK = 64
MAX_ELEMENTS = 256  # larger tensors do not carry their values


class Tensor(NamedTuple):
    """A value without history: two tensors that compare equal are the same to every rule. None is unknown."""

    dtype: str | None = None
    shape: Shape | None = None
    layout: str | None = None
    value: tuple[Element, ...] | None = None  # row-major; single elements may be unknown
    strides: Shape | None = None
    inner: tuple[Tensor, ...] | None = None  # what a resource, sequence, optional or tuple holds
    extra: Hashable = None  # the dialect's own
    bounds: tuple[Dim, Dim] | None = None  # the two extreme elements, in either order, where `value` would be too long
    ramp: tuple[int, int] | None = None  # the only axis (from the end) and the step, if they lead from bound to bound
    positional: bool = False  # only in a proof: the elements come of positions on a free dim, and have no `bounds`

    @property
    def rank(self) -> int | None:
        return None if self.shape is None else len(self.shape)

    @property
    def size(self) -> Dim:
        return None if self.shape is None else product(self.shape)

    def dim(self, axis: int) -> Dim:
        """The size of an axis; unknown if the rank is, or if there is no such axis."""
        shape = self.shape
        return shape[axis] if shape is not None and -len(shape) <= axis < len(shape) else None

    def with_shape(self, shape: Shape | None) -> Tensor:
        """A tensor of this type with other dims. The layout stays only with the rank, and values never do."""
        same_rank = shape is not None and self.shape is not None and len(shape) == len(self.shape)
        return Tensor(self.dtype, shape, self.layout if same_rank else None)

    def with_dtype(self, dtype: str | None) -> Tensor:
        return Tensor(dtype, self.shape, self.layout)

    def plain(self) -> Tensor:
        """The same type and shape, with other elements."""
        return self if self.value is None and self.bounds is None else self._replace(value=None, bounds=None, ramp=None)

    def __str__(self) -> str:
        return f"{self.dtype or '?'}{show_shape(self.shape)}"


UNKNOWN = Tensor()


def show_shape(shape: Shape | None) -> str:
    return "[...]" if shape is None else f"[{', '.join(map(show, shape))}]"
