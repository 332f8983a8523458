import pytest

from shapelens.dialects.caffe.catalog import TYPES
from shapelens.dialects.caffe.ops import rule
from shapelens.dialects.caffe.schema import SCHEMA
from tests.dialects.caffe.nets import net, said

IMAGE = (2, 4, 9, 9)


def test_the_tables_agree():
    assert set(rule.names()) ^ set(TYPES) == {"Python", "padding"}
    assert all(SCHEMA.message(name).fields for name in SCHEMA.message_names())
    assert {kind.block for kind in TYPES.values()} - {""} <= set(SCHEMA.message("LayerParameter").fields)


@pytest.mark.parametrize("op", TYPES)
def test_no_rule_breaks_on_odd_bottoms(op):
    kind = TYPES[op]
    fields = SCHEMA.message("LayerParameter").inner(kind.block).fields.values()
    numbers = [field.name for field in fields if field.type.endswith("int32") and field.name[-2:] not in ("_h", "_w")]
    bottoms = kind.bottoms[0]
    for number in (None, 0, 1, 2**31 - 1):
        written = " ".join(f"{name}: {number}" for name in numbers if number is not None)
        settings = f"{kind.block} {{ {written} }}" if kind.block else ""
        for dims in ((), (3,), (1, 0, 2, 2), IMAGE, (2, 2, 2, 2, 2)):
            assert "internal-error" not in [d.code for d in said(net(op, settings, *[dims] * bottoms))]
        unknown = net(op, settings, *[()] * bottoms).replace('"Input"', '"Python"')
        assert "internal-error" not in [d.code for d in said(unknown)]
