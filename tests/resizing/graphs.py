"""Resizes small graphs in ONNX's own syntax, and judges the results with onnx's reference evaluator."""

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from tests.commands import run


def graph(signature, body, constants="", opset=17):
    return f'<ir_version: 8, opset_import: ["" : {opset}]>\ng {signature}\n<{constants}> {{\n{body}\n}}\n'


def weights(name, *dims):
    numbers = np.random.default_rng(len(name)).standard_normal(dims).round(2).ravel()
    return f"float{list(dims)} {name} = {{{', '.join(map(str, numbers))}}}"


def ran(text, *inputs):
    flags = (word for spec in inputs for word in ("--input", spec))
    return run("resize", "-", *flags, "--output", "-", stdin=text)


def resized(text, *inputs):
    done = ran(text, *inputs)
    assert done.status == 0, done.err
    return done.out


def refusal(text, *inputs):
    done = ran(text, *inputs)
    assert (done.status, done.out) == (1, "")
    return done.err


def evaluated(text, x):
    model = onnx.parser.parse_model(text)
    onnx.checker.check_model(model, full_check=True)
    return ReferenceEvaluator(model).run(None, {"x": x})[0]


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape).astype(np.float32)


def assert_batched(text, *shape, axis=0, output_axis=0):
    """Frees the batch of `x`. Each of several samples then gets what the old graph gives for it alone."""
    new = resized(text, "x=" + ",".join("batch" if i == axis else str(dim) for i, dim in enumerate(shape)))
    for count in (1, 3):
        x = noise(*shape[:axis], count, *shape[axis + 1 :])
        alone = [evaluated(text, x.take([i], axis)) for i in range(count)]
        np.testing.assert_allclose(evaluated(new, x), np.concatenate(alone, output_axis), rtol=1e-4, atol=1e-5)
    return new
