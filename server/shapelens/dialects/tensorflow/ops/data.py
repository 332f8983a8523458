"""Input pipelines and checkpoints: iterators, queues, parsers and lookup tables."""

from __future__ import annotations

import re

from shapelens.dialects.tensorflow import opdefs
from shapelens.dialects.tensorflow.operation import SCALAR, Op, joined, shaped
from shapelens.dialects.tensorflow.ops import rule
from shapelens.dialects.tensorflow.ops.patterns import match
from shapelens.dialects.tensorflow.ops.variables import held, holding
from shapelens.shapes.broadcast import broadcast
from shapelens.shapes.checks import require_rank
from shapelens.shapes.dims import add
from shapelens.shapes.failure import bad_operand
from shapelens.shapes.reshape import reshape
from shapelens.shapes.tensor import Element, Shape, Tensor
from shapelens.shapes.values import dims_of, with_value

_SLICE = re.compile(r"(?:[0-9]+ )+(?:-|[0-9]+,[0-9]+)(?::(?:-|[0-9]+,[0-9]+))*")


def _listed(op: Op, attribute: str, count: int) -> tuple[Shape | None, ...]:
    shapes: tuple[Shape | None, ...] = op.value(attribute)
    if len(shapes) != count:
        raise bad_operand(attribute, f"{count} {attribute}, one for each type, but has {len(shapes)}")
    return shapes


@rule("IteratorGetNext", "IteratorGetNextSync", "OptionalGetValue", "DatasetToSingleElement", "ReduceDataset")
@rule("MultiDeviceIteratorGetNextFromShard", "InfeedDequeueTuple", "OutfeedDequeueTuple")
def next_element(op: Op) -> list[Tensor]:
    if op.name.startswith("Iterator"):
        op.ranked(0, 0)
    attribute = "shapes" if "Tuple" in op.name else "output_shapes"
    return [Tensor(None, shape) for shape in _listed(op, attribute, len(op.outputs))]


@rule(*filter(re.compile(r"(?!Reduce)\w+Dataset(V\d)?").fullmatch, opdefs.names()))
def dataset(op: Op) -> list[Tensor]:
    return [SCALAR] * len(op.outputs)


@rule("FIFOQueueV2", "PaddingFIFOQueueV2", "RandomShuffleQueueV2")
def queue(op: Op) -> Tensor:
    types, shapes = op.value("component_types"), op.value("shapes")
    return holding(*map(Tensor, types, shapes)) if len(types) == len(shapes) else SCALAR


@rule("QueueDequeueV2", "QueueDequeueManyV2", "QueueDequeueUpToV2")
def dequeue(op: Op) -> list[Tensor]:
    batch = () if not op.inputs[1:] else (op.scalar(1, least=0) if op.name == "QueueDequeueManyV2" else None,)
    components = op[0].inner or ()
    return [joined(batch, x.shape) for x in components] if len(components) == len(op.outputs) else []


@rule("ParseExample", "ParseExampleV2", "ParseSingleExample")
def parse_example(op: Op) -> list[Tensor]:
    """Three outputs for each sparse feature, one for each dense one, and two for each ragged one."""
    serialized = op[0]
    if op.name == "ParseExample":
        batch = op.ranked(0, 1).shape
        op.ranked(1, 1)
    else:
        batch = require_rank(serialized, max=int(op.name == "ParseExampleV2")).shape
    rank = None if batch is None else len(batch) + 1
    sparse, ragged = len(op.value("sparse_types")), len(op.value("ragged_value_types") or ())
    dense = [joined(batch, shape) for shape in _listed(op, "dense_shapes", len(op.value("Tdense")))]
    splits = shaped(add(serialized.dim(0), 1) if batch else None)
    return [
        *(y for y in (shaped(None, rank), shaped(None), shaped(rank)) for _ in range(sparse)),
        *dense,
        *(y for y in (shaped(None), splits) for _ in range(ragged)),
    ]


@rule("DecodeCSV")
def decode_csv(op: Op) -> list[Tensor]:
    return [Tensor(None, op[0].shape)] * len(op.outputs)


@rule("RestoreV2")
def restore(op: Op) -> list[Tensor]:
    """The shapes are in the checkpoint, but for those of slices."""
    match(op, "[] [n] [n]")
    return [_slice_of(spec) for spec in op[2].value or ()]


def _slice_of(spec: Element) -> Tensor:
    """Reads the whole shape and then the part of each axis, as in "100 8 0,50:-"."""
    if not isinstance(spec, str) or not _SLICE.fullmatch(spec):
        return Tensor()
    *whole, parts = spec.split()
    lengths = [size if part == "-" else part.split(",")[1] for size, part in zip(whole, parts.split(":"), strict=False)]
    return shaped(*map(int, lengths))


@rule("SparseReshape")
def sparse_reshape(op: Op) -> list[Tensor]:
    dims = match(op, "[n,?] [?] [r]")
    dense = shaped(dims["r"])
    with op.at_run():
        dense = with_value(dense, reshape(Tensor(None, dims_of(op[1])), dims_of(op[2]), input=1, source=2).shape)
    return [shaped(dims["n"], dims["r"]), dense]


@rule("HashTableV2", "MutableHashTableV2", "AnonymousHashTable", "AnonymousMutableHashTable")
def table(op: Op) -> Tensor:
    return holding(Tensor(op.value("value_dtype"), ()))


@rule("MutableHashTableOfTensorsV2", "AnonymousMutableHashTableOfTensors")
def table_of_tensors(op: Op) -> Tensor:
    return holding(Tensor(op.value("value_dtype"), op.value("value_shape")))


@rule("LookupTableFindV2")
def find(op: Op) -> Tensor:
    return joined(op[1].shape, held(op[0]).shape)


@rule("TPUReplicatedOutput", "NcclAllReduce", "NcclBroadcast", "NcclReduce", "CollectiveReduce", "CollectiveReduceV2")
def replicate(op: Op) -> list[Tensor]:
    return [op[0].plain()] * len(op.outputs)


@rule("Substr")
def substring(op: Op) -> Tensor:
    return Tensor(None, broadcast(op.inputs).shape)


@rule("DenseBincount")
def count_values(op: Op) -> Tensor:
    """Each row of a matrix is counted by itself."""
    return joined(op[0].shape and op[0].shape[:-1], (op.scalar(1, least=0),))
