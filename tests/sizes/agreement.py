"""Sampling as the oracle of a proof: its conditions must say what `check --input` says."""

import random

from shapelens.config.options import InputShape, Options
from shapelens.engine.analysis import Analysis
from shapelens.engine.snapshot import Snapshot
from shapelens.repair.trial import finish
from shapelens.shapes.dims import evaluate, symbols
from shapelens.shapes.notation import identifier
from shapelens.sizes.inputs import all_free, inputs_of, is_free, shapes_of
from shapelens.sizes.proof import prove
from shapelens.sizes.search import nearest


def proved(text, filename="", **options):
    """A graph without free dims gets a symbol for each."""
    snapshot = Snapshot(Analysis(text, filename, Options(**options)).settle())
    inputs = inputs_of(snapshot)
    return finish(prove(snapshot, shapes_of(inputs) if is_free(inputs) else all_free(inputs)))


def conditions(text, filename="", **options):
    return [condition.expression for condition in proved(text, filename, **options).conditions]


def _samples(proof, declared, rng, count):
    """Sizes near the declared ones, some of them moved to where the conditions hold."""
    pairs = (pair for name, shape in proof.inputs.items() for pair in zip(shape, declared[name].shape, strict=True))
    fixed = {min(symbols(dim)): size for dim, size in pairs if symbols(dim) and isinstance(size, int)}
    start = {name: max(fixed.get(name, rng.randint(1, 40)), 1) for name in proof.names}
    yield start
    for _ in range(count if start else 0):
        sizes = dict(start)
        for name in rng.sample(proof.names, min(len(start), rng.choice([1, 1, 2, 3]))):
            sizes[name] = max(
                rng.choice([1, 2, start[name] - 1, start[name] + 1, 2 * start[name], rng.randint(1, 70)]), 1
            )
        yield (rng.random() < 0.4 and nearest(proof, sizes)) or sizes


def assert_agrees(text, filename="", count=12, **options):
    """No size that works breaks a condition; and if the proof is complete, every other size does. Returns the proof."""
    analysis = Analysis(text, filename, Options(**options)).settle()
    declared, proof = inputs_of(Snapshot(analysis)), proved(text, filename, **options)
    said = [condition.expression for condition in proof.conditions]
    for sizes in _samples(proof, declared, random.Random(text), count):
        given = [InputShape(name, tuple(evaluate(dim, sizes) for dim in shape)) for name, shape in proof.inputs.items()]
        analysis.configure(Options(**{**options, "inputs": tuple(given), "ignore_declared": True}))
        errors = [f.diagnostic.message for f in analysis.settle().findings() if f.diagnostic.severity == "error"]
        holds = all(eval(condition, {}, {identifier(n): size for n, size in sizes.items()}) for condition in said)
        assert holds == (proof.broken_by(sizes) is None), (said, sizes)
        assert errors or (holds and not proof.clash), f"{sizes} works, but: {said} {proof.clash}"
        assert not (errors and holds and proof.complete), f"{sizes} meets {said}, but: {errors}"
    return proof
