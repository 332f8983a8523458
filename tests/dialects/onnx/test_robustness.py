import random

import pytest

from shapelens.dialects.onnx import signatures
from shapelens.dialects.onnx.ops import rule
from shapelens.graph.uses import Adjustable, DimsUse, NumberUse
from tests.dialects.onnx.support import Raw, declare, graph, single
from tests.drawn import analyse

ROUNDS = 4
NUMBERS = [0, 1, 1, 2, 2, 3, -1, -2, 5, 2**40, -(2**62)]
CONTRIB_ATTRIBUTES = ["num_heads", "kv_num_heads", "K", "N", "axis", "transA", "transBatchB", "channels_last"]


def some_input(rng, dtypes):
    dtype = rng.choice(sorted(name for name in dtypes if "(" not in name) or ["float32"])
    dtype = next((usual for usual in ("int64", "float32") if usual in dtypes), dtype)
    if dtype in ("int64", "float32") and rng.random() < 0.5:
        values = [(int if dtype == "int64" else float)(rng.choice(NUMBERS)) for _ in range(rng.randrange(1, 5))]
        return rng.choice([values, values[0]])
    dims = ", ".join(rng.choice(["0", "1", "2", "2", "4", "n", "?", str(2**40)]) for _ in range(rng.randrange(6)))
    return f"{dtype}[{rng.choice([dims, dims, dims, '...'])}]"


def some_attribute(rng, kind):
    names = [f"v{i}" for i in range(rng.randrange(1, 5))]
    body = graph(*(declare("input", n) for n in names), *(declare("output", n) for n in names[rng.randrange(2) :]))
    return {
        "int": rng.choice(NUMBERS),
        "ints": [rng.choice(NUMBERS) for _ in range(rng.randrange(1, 5))],
        "float": float(rng.choice(NUMBERS)),
        "floats": [float(rng.choice(NUMBERS)) for _ in range(rng.randrange(1, 5))],
        "string": rng.choice(["SAME_UPPER", "VALID", "none", "ij,j", "LEFT", "not_larger"]),
        "strings": ["a"],
        "graph": body,
    }.get(kind, Raw(f"type: {kind.upper()}"))


def some_model(rng, name):
    versions = signatures.history(name)
    if not versions:
        attributes = {key: some_attribute(rng, rng.choice(["int", "int", "int", "ints"])) for key in CONTRIB_ATTRIBUTES}
        return single(name, [some_input(rng, ["float32"]) for _ in range(rng.randrange(10))], attributes, outputs=2)
    signature = rng.choice(versions)
    parameters = [*signature.inputs, *(p for p in signature.inputs * 2 if p.option in ("*", "~"))]
    count = rng.randint(signature.least_inputs, len(parameters))
    inputs = [None if p.option and rng.random() < 0.2 else some_input(rng, p.types) for p in parameters[:count]]
    kinds = {key: kind for key, (kind, required) in signature.attributes.items() if required or rng.random() < 0.25}
    attributes = {key: some_attribute(rng, kind) for key, kind in kinds.items()}
    outputs = rng.randint(1, 3) if signature.outputs[-1].option in ("*", "~") else len(signature.outputs)
    return single(name, inputs, attributes, signature.version, outputs)


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_absurd_nodes_break_no_rule_and_no_writer(seed):
    rng = random.Random(seed)
    for name in rule.names():
        text = some_model(rng, name)
        analysis = analyse(text)
        assert not [f.diagnostic for f in analysis.findings() if f.diagnostic.code == "internal-error"], text
        for cell in analysis.scope.cells.values():
            site = analysis.site(cell)
            for use in site.uses:
                if isinstance(use, Adjustable):
                    analysis.dialect.write(site, use, use[1] if isinstance(use, DimsUse | NumberUse) else use[0])
