import pytest

from shapelens.config.options import parse_input
from shapelens.syntax.usage import UsageError


@pytest.mark.parametrize(
    ("given", "name", "read"),
    [
        ("data=1,3,224,224", "data", "data=1,3,224,224"),
        ("ids=batch, 128:int64", "ids", "ids=batch,128:int64"),
        ("x=", "x", "x="),
        ("a=b:0=[?,2]", "a=b:0", "a=b:0=?,2"),
        ("2,3:float16", None, "2,3:float16"),
    ],
)
def test_input_shapes(given, name, read):
    assert (parse_input(given).name, str(parse_input(given))) == (name, read)


@pytest.mark.parametrize(
    ("given", "cause"), [("x=1,-1", "negative"), ("x=1:flaot32", "did you mean 'float32'"), ("x=1,,2", "write dims")]
)
def test_a_bad_input_shape_names_its_cause(given, cause):
    with pytest.raises(UsageError, match=cause):
        parse_input(given)
