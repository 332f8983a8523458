"""`resize --verify`: runs the old and the new model in onnxruntime, and compares them where that can be done."""

from __future__ import annotations

import os
from collections.abc import Mapping
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from shapelens.engine.snapshot import Snapshot
from shapelens.repair.trial import Steps
from shapelens.resizing.factors import Moved
from shapelens.resizing.resize import Resized, Shapes
from shapelens.resizing.writing import bound
from shapelens.shapes.dims import Dim, differ, evaluate, show, symbols
from shapelens.shapes.dtypes import is_float
from shapelens.shapes.tensor import show_shape
from shapelens.sizes.pins import plain_sizes
from shapelens.sizes.proof import prove
from shapelens.sizes.search import nearest
from shapelens.sources.source import Source
from shapelens.syntax.usage import UsageError

_SAMPLES = 3
_TOLERANCE = 1e-3  # of the largest element, since kernels sum in another order for another batch
_HALF_TOLERANCE = 2e-2

Arrays = Mapping[str, Any]


class Mismatch(Exception):
    pass


def sizes_to_run(snapshot: Snapshot, old: Shapes) -> Steps[Mapping[str, int]]:
    """Sizes that work for the symbols which the old shapes have."""
    proof = yield from prove(snapshot, old)
    return nearest(proof, plain_sizes(proof)) or plain_sizes(proof)


def compare(source: Source, path: str, edited: str, resized: Resized, free: Mapping[str, int]) -> str:
    """Says what was checked. Raises Mismatch."""
    factors = [factor for x in resized.inputs.values() for factor in x.factors]
    sizes: dict[str, Dim] = {name: _SAMPLES if f.batch else f.size for f in factors for name in symbols(f.new)}
    sizes |= free
    random = np.random.default_rng(0)
    feed = {name: _noise(random, x.tensor.dtype, bound(x.tensor.shape, sizes)) for name, x in resized.inputs.items()}
    with TemporaryDirectory() as folder:
        source.save(edited, written := os.path.join(folder, "resized.onnx"))
        results = _Model(written, "new").run(feed)
    for name, y in resized.outputs.items():
        planned = bound(y.tensor.shape, sizes)
        if any(differ(a, b) for a, b in zip(np.shape(results[name]), planned, strict=False) if isinstance(b, int)):
            raise Mismatch(f"'{name}' is {show_shape(np.shape(results[name]))}, not {show_shape(planned)}")
    counts = {evaluate(factor.new, sizes) for factor in factors if factor.batch}
    if len(counts) > 1 or any(not f.batch and evaluate(f.new, sizes) != f.size for f in factors):
        return "onnxruntime runs the new model. The old one cannot take its shapes, so no numbers were compared."
    old, count = _Model(path, "old"), int(show(min(counts, key=show, default=1)))
    for sample in range(count):
        expected = old.run({name: _sample(feed[name], x, sample, sizes) for name, x in resized.inputs.items()})
        for name, y in resized.outputs.items():
            found, wanted = _sample(results[name], y, sample, sizes), expected[name]
            if not _is_close(found, wanted):
                raise Mismatch(f"onnxruntime gives other numbers for '{name}' than the old model does")
    return f"onnxruntime gives the old model's numbers{f' for each of {count} samples' * bool(counts)}."


class _Model:
    def __init__(self, path: str, word: str) -> None:
        try:
            runtime = import_module("onnxruntime")
        except ImportError as error:
            raise UsageError("--verify needs onnxruntime: pip install onnxruntime") from error
        options = runtime.SessionOptions()
        options.log_severity_level = 4
        self._word = word
        try:
            self._session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its errors share no base class
            raise Mismatch(f"onnxruntime cannot load the {word} model: {error}") from error

    def run(self, feed: Arrays) -> Arrays:
        try:
            results = self._session.run(None, feed)
        except Exception as error:
            raise Mismatch(f"onnxruntime cannot run the {self._word} model on random inputs: {error}") from error
        return {output.name: result for output, result in zip(self._session.get_outputs(), results, strict=True)}


def _noise(random: np.random.Generator, dtype: str | None, shape: Any) -> Any:
    """Integers are 0 or 1, which any table or mask takes."""
    if dtype not in np.sctypeDict or not all(isinstance(dim, int) for dim in shape):
        raise Mismatch(f"--verify cannot make an input of {dtype}{show_shape(shape)}")
    return np.asarray(random.standard_normal(shape) if is_float(dtype) else random.integers(0, 2, shape), dtype)


def _sample(array: Any, x: Moved, index: int, sizes: Mapping[str, Dim]) -> Any:
    """The array as the old model has it, for a batch that holds only this sample."""
    for factor in (factor for factor in x.factors if factor.batch):
        head, tail = array.shape[: factor.axis], array.shape[factor.axis + 1 :]
        before, count, size = bound((factor.before, factor.new, factor.size), sizes)
        apart = array.reshape(*head, before, count, -1, *tail)
        array = apart.take(np.full(int(show(size)), index), factor.axis + 1).reshape(*head, -1, *tail)
    return array


def _is_close(found: Any, wanted: Any) -> bool:
    if np.shape(found) != np.shape(wanted):
        return False
    found, wanted = np.asarray(found), np.asarray(wanted)
    if wanted.dtype.kind != "f":
        return bool(np.array_equal(found, wanted))
    tolerance = _HALF_TOLERANCE if wanted.itemsize < 4 else _TOLERANCE
    largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
    return bool(np.allclose(found, wanted, rtol=tolerance, atol=tolerance * largest, equal_nan=True))
