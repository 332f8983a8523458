"""What the editor says of text that is not finished."""

import pytest

from shapelens.ide.completion import complete
from tests.ide.samples import indexed

HEAD = '<ir_version: 8, opset_import: ["" : 17]>\ng (float[2] x) => (float[2] z) {\n'


@pytest.mark.parametrize("start", [HEAD, HEAD + 'z = Relu(x)\n}\n<domain: "a">\nf (x) => (z) {\n'])
@pytest.mark.parametrize("slip", ["y = Relu(x))", "y = Relu(x)\n)", "y = Relu(x"])
@pytest.mark.parametrize(("typed", "wanted"), [("w = Re", "Relu"), ("w = Relu(", "x")])
def test_completion_on_the_line_after_a_slip(start, slip, typed, wanted):
    before = f"{start}{slip}\n{typed}"
    found = complete(indexed(before + "\nz = Relu(x)\n}\n"), len(before))
    assert wanted in [choice.insert for choice in found.choices]
    assert found.span[1] == len(before)
