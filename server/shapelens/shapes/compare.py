"""Two descriptions of one tensor: whether they contradict each other, and what both or either tell."""

from shapelens.shapes.dims import differ, is_known, merge
from shapelens.shapes.requirements import unequal
from shapelens.shapes.tensor import Shape, Tensor


def shapes_differ(a: Shape | None, b: Shape | None) -> bool:
    return a is not None and b is not None and a != b and (len(a) != len(b) or any(map(differ, a, b)))


def unequal_shapes(a: Shape | None, b: Shape | None) -> bool:
    """For a check: where they may be equal, they are required to."""
    return a is not None and b is not None and a != b and (len(a) != len(b) or any(map(unequal, a, b)))


def contradicts(a: Tensor, b: Tensor) -> bool:
    """Whether the two cannot describe one tensor, by type, rank or a dim."""
    return (a.dtype is not None and b.dtype is not None and a.dtype != b.dtype) or shapes_differ(a.shape, b.shape)


def merge_tensors(inferred: Tensor, recorded: Tensor) -> Tensor:
    """`inferred`, with what it does not know taken from `recorded`."""
    shape = inferred.shape
    if shape is None:
        shape = recorded.shape
    elif recorded.shape is not None and shape != recorded.shape and len(shape) == len(recorded.shape):
        shape = tuple([a if is_known(a) else merge(a, b) for a, b in zip(shape, recorded.shape, strict=True)])
    dtype = inferred.dtype or recorded.dtype
    inner = inferred.inner
    if inner is None:
        inner = recorded.inner
    elif recorded.inner is not None and len(inner) == len(recorded.inner):
        inner = tuple(map(merge_tensors, inner, recorded.inner))
    if shape == inferred.shape and dtype == inferred.dtype and inner == inferred.inner:
        return inferred
    return inferred._replace(dtype=dtype, shape=shape, inner=inner)


def relax(a: Tensor, b: Tensor) -> Tensor:
    """What holds of a tensor that is either `a` or `b`."""
    if a == b:
        return a
    shape = value = inner = None
    if a.shape is not None and b.shape is not None and len(a.shape) == len(b.shape):
        shape = tuple(x if x == y else None for x, y in zip(a.shape, b.shape, strict=True))
    if a.value is not None and b.value is not None and a[:2] == b[:2] and len(a.value) == len(b.value):
        value = tuple(x if x == y else None for x, y in zip(a.value, b.value, strict=True))
    if a.inner is not None and b.inner is not None and len(a.inner) == len(b.inner):
        inner = tuple(map(relax, a.inner, b.inner))
    return Tensor(
        a.dtype if a.dtype == b.dtype else None,
        shape,
        a.layout if a.layout == b.layout and shape is not None else None,
        value if value is not None and any(element is not None for element in value) else None,
        a.strides if a.strides == b.strides else None,
        inner,
        a.extra if a.extra == b.extra else None,
    )
