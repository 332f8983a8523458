"""Operators that run submodules (module::compute_shapes in src/module.cpp)."""

from __future__ import annotations

from collections.abc import Sequence

from shapelens.dialects.migraphx.agreement import require_standard, same_lens, same_rank
from shapelens.dialects.migraphx.dtypes import TUPLE
from shapelens.dialects.migraphx.instruction import Instruction
from shapelens.dialects.migraphx.marks import MODULES
from shapelens.dialects.migraphx.ops import rule
from shapelens.dialects.migraphx.read import MODULE_NAMES, module_key
from shapelens.dialects.migraphx.sizes import cannot_meet, show_sizes, sizes_of
from shapelens.dialects.migraphx.strides import arranged, common_order, is_broadcast, standard
from shapelens.dialects.migraphx.tensors import reconcile, show
from shapelens.graph.arguments import Undecided
from shapelens.graph.model import Graph
from shapelens.shapes.failure import OP, Failure, Side, operand
from shapelens.shapes.requirements import unstated
from shapelens.shapes.tensor import UNKNOWN, Shape, Tensor
from shapelens.syntax.spelling import closest, did_you_mean
from shapelens.text.wording import counted


def _submodules(op: Instruction, count: int) -> list[Graph]:
    names = op.node.data.modules
    if len(names) != count:
        message = f"{OP} needs {counted(count, 'submodule')}, but has {len(names)}"
        raise Failure("wrong-arity", message, attribute=MODULES)
    graphs = [_submodule(op, name) for name in names]
    if any(graph.data.broken for graph in graphs):
        raise Undecided
    return graphs


def _submodule(op: Instruction, name: str) -> Graph:
    """A module may be printed without those that it calls, and a trace prints each many times."""
    found: tuple[Graph, ...] = op.context.facts(module_key(name))
    if len(found) == 1:
        return found[0]
    if found:
        message = f"Module '{name}' is printed {len(found)} times, so this {OP} is not checked"
        raise Failure("duplicate-name", message, attribute=MODULES, severity="warning")
    others = op.context.facts(MODULE_NAMES)
    near = closest(name, others)
    message = f"Module '{name}' is not in this file, so this {OP} is not checked"
    hint = did_you_mean(near)
    raise Failure("undefined-name", message + hint, attribute=MODULES, severity="warning" if others else "information")


def _check_count(op: Instruction, graph: Graph) -> None:
    count = len(graph.parameters)
    if len(op.inputs) != count:
        needed = f"one input for each of the {count} parameters of '{graph.name}'"
        raise Failure("wrong-arity", f"{OP} needs {needed}, but has {len(op.inputs)}")


def _check_arguments(op: Instruction, graph: Graph, *, types: bool, lens: bool) -> None:
    """Inputs pair with parameters sorted by name as text, so x10 comes before x2. Strides are never compared."""
    for index, (x, parameter) in enumerate(zip(op.inputs, graph.parameters, strict=False)):
        declared, whose = parameter.data.printed, f"parameter '{parameter.data.parameter}' of '{graph.name}'"
        if types and x.dtype and declared.dtype and x.dtype != declared.dtype:
            message = f"{OP} needs {declared.dtype} for {whose}, but {operand(index)} is {x.dtype}"
            raise Failure("type-mismatch", message, input=index)
        want, have = sizes_of(declared), sizes_of(x)
        if lens and declared.shape is not None and (len(want) != len(have) or any(map(cannot_meet, want, have))):
            axes = [axis for axis, pair in enumerate(zip(want, have, strict=False)) if cannot_meet(*pair)]
            sides = [Side(index, axis) for axis in axes] if len(want) == len(have) else [Side(index)]
            message = f"{OP} needs {show_sizes(want)} for {whose}, but {operand(index)} is {show_sizes(have)}"
            raise Failure("shape-mismatch", message, input=index, sides=sides)


def _call(op: Instruction, graph: Graph, lens: Shape | None = None) -> Sequence[Tensor]:
    """The module's results for these inputs. Its printed shapes are for its own parameters, so they do not count."""
    if not graph.data.returns:
        raise Failure("invalid-graph", f"{OP} needs a @return in '{graph.name}', but there is none", attribute=MODULES)
    return op.context.infer(graph, op.inputs, bindings=lens, records=False, always=True)


def _together(results: Sequence[Tensor]) -> Tensor:
    return results[0] if len(results) == 1 else _tuple(results)


def _tuple(results: Sequence[Tensor]) -> Tensor:
    return Tensor(TUPLE, inner=tuple(results)) if results else UNKNOWN


@rule("pointwise")
def pointwise(op: Instruction) -> Tensor:
    (graph,) = _submodules(op, 1)
    _check_count(op, graph)
    inputs = op.take_static(at_least=1)
    same_lens(inputs)
    _check_arguments(op, graph, types=True, lens=False)
    results = _call(op, graph, inputs[0].shape)
    if not any(map(is_broadcast, inputs)):
        return _together(results)
    # Release 2.16 first packs the inputs that are broadcast.
    order = common_order(inputs)
    packed = [arranged(y.dtype, y.shape, order) if y.shape and y.rank == inputs[0].rank else y for y in results]
    return op.either(_together(results), _together(packed))


@rule("group", "split_fused_reduce", "gpu::mlir_op")
def strict_call(op: Instruction) -> Tensor:
    (graph,) = _submodules(op, 1)
    if op.name != "gpu::mlir_op":  # which may have an output buffer as well
        _check_count(op, graph)
    op.take(at_least=max(len(graph.parameters), 1))
    _check_arguments(op, graph, types=True, lens=True)
    return _together(_call(op, graph))


@rule("fused_reduce")
def fused_reduce(op: Instruction) -> Tensor:
    """It takes the body's own result, in the commonest layout of the inputs."""
    (graph,) = _submodules(op, 1)
    _check_count(op, graph)
    same_rank(op.take_static(at_least=1))
    _check_arguments(op, graph, types=False, lens=True)
    results = op.context.infer(graph, None, always=True)
    if len(results) != 1:
        message = f"{OP} needs one result, but '{graph.name}' has {len(results)}"
        raise Failure("invalid-graph", message, attribute=MODULES)
    (y,) = results
    if y.shape is None or y.rank != op.inputs[0].rank:
        return y.with_shape(y.shape)
    return arranged(y.dtype, y.shape, common_order(op.inputs))


def _check_plain(op: Instruction) -> None:
    op.require_static(*range(len(op.inputs)))
    require_standard(op.inputs)


@rule("if")
def branch(op: Instruction) -> Tensor:
    op.count(at_least=1)
    _check_plain(op)
    graphs = _submodules(op, 2)
    first, second = (_tuple(op.context.infer(graph, None)) for graph in graphs)
    if first != second:
        unstated(*(y.size for results in (first, second) for y in results.inner or ()))
    if reconcile(first, second) is None:
        found = f"'{graphs[0].name}' gives {show(first)} and '{graphs[1].name}' gives {show(second)}"
        message = f"{OP} needs equal results from both branches, but {found}"
        raise Failure("shape-mismatch", message, attribute=MODULES, likely=[first])
    return first


@rule("loop")
def loop(op: Instruction) -> Tensor:
    """Its inputs are a count, a condition and the carried values. The body gives a condition, those, and scans."""
    op.count(at_least=2)
    _check_plain(op)
    (graph,) = _submodules(op, 1)
    results, kept = op.context.infer(graph, None), len(op.inputs) - 1
    if len(results) < kept:
        needed = f"a condition and {kept - 1} carried values from '{graph.name}'"
        raise Failure("invalid-graph", f"{OP} needs {needed}, but it has {len(results)} results", attribute=MODULES)
    count = op.integer("max_iterations", least=0)
    scans = [y if y.shape is None else standard(y.dtype, (count, *y.shape)) for y in results[kept:]]
    return _tuple([*results[1:kept], *scans])


@rule("run_on_target")
def run_on_target(op: Instruction) -> Tensor:
    (graph,) = _submodules(op, 1)
    _check_count(op, graph)
    return _tuple(op.context.infer(graph, None, always=True))


@rule("select_module")
def select_module(op: Instruction) -> Tensor:
    op.count(at_least=1)
    return op.shape("output_dyn_shapes")
