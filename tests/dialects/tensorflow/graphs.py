"""Short ways to write TensorFlow nodes."""

from tests.drawn import analyse, diagnostics_of, shapes

VERSIONS = "versions { producer: 1000 }\n"


def dims(shape):
    return "unknown_rank: true" if shape is None else " ".join(f"dim {{ size: {size} }}" for size in shape)


def value(content):
    """A tuple is a shape, a list holds integers, and text in braces is an AttrValue as it stands."""
    if isinstance(content, bool):
        return f"{{ b: {str(content).lower()} }}"
    if isinstance(content, int):
        return f"{{ i: {content} }}"
    if isinstance(content, list):
        return f"{{ list {{ i: {content} }} }}"
    if content is None or isinstance(content, tuple):
        return f"{{ shape {{ {dims(content)} }} }}"
    if content.startswith("{"):
        return content
    return f"{{ type: {content} }}" if content.startswith("DT_") else f'{{ s: "{content}" }}'


def types(*names):
    return f"{{ list {{ type: [{', '.join(names)}] }} }}"


def shape_list(*listed):
    return "{ list { " + " ".join(f"shape {{ {dims(shape)} }}" for shape in listed) + " } }"


def func(name):
    return f'{{ func {{ name: "{name}" }} }}'


def node(name, op, *inputs, field="node", **attrs):
    parts = [f'input: "{source}"' for source in inputs]
    parts += [f'attr {{ key: "{key}" value {value(content)} }}' for key, content in attrs.items()]
    return f'{field} {{ name: "{name}" op: "{op}" {" ".join(parts)} }}\n'


def op(name, kind, *inputs, **attrs):
    return node(name, kind, *inputs, **{"T": "DT_FLOAT", **attrs})


def placeholder(name, *shape, dtype="DT_FLOAT"):
    return node(name, "Placeholder", dtype=dtype, shape=shape)


def const(name, shape, content="", dtype="DT_FLOAT", **attrs):
    tensor = f"{{ tensor {{ dtype: {dtype} tensor_shape {{ {dims(shape)} }} {content} }} }}"
    return node(name, "Const", dtype=dtype, value=tensor, **attrs)


def ints(name, numbers, shape=None):
    shape = shape or ((len(numbers),) if isinstance(numbers, list) else ())
    return const(name, shape, f"int_val: {numbers}", "DT_INT32")


def function(name, inputs, outputs, *nodes):
    """`inputs` gives each argument's type, and `outputs` each result's type and tensor."""
    args = [f'input_arg {{ name: "{arg}" type: {dtype} }}' for arg, dtype in inputs.items()]
    args += [f'output_arg {{ name: "out{i}" type: {dtype} }}' for i, (dtype, _) in enumerate(outputs)]
    body = "".join(text.replace("node {", "node_def {", 1) for text in nodes)
    returns = "".join(f'ret {{ key: "out{i}" value: "{source}" }}\n' for i, (_, source) in enumerate(outputs))
    return f'function {{\nsignature {{ name: "{name}" {" ".join(args)} }}\n{body}{returns}}}\n'


def library(*functions):
    return f"library {{\n{''.join(functions)}}}\n"


def said(text, **options):
    return diagnostics_of(analyse(text + VERSIONS, **options), hints=False)


def verdicts(text, **options):
    return [(diagnostic.severity, diagnostic.code, diagnostic.node) for diagnostic in said(text, **options)]


def sound(text, **options):
    """The shapes of a graph of which nothing is said."""
    assert said(text, **options) == []
    return shapes(text + VERSIONS, **options)
