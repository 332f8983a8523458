import pytest

from shapelens.syntax.migraphx.instruction import parse_instruction
from shapelens.syntax.migraphx.parser import ProgramSyntax
from shapelens.syntax.tree import At

SYNTAX = ProgramSyntax()
PROGRAM = """\
module: "main"
x = @param:x -> float_type, {2, 3}, {3, 1}
@1 = pointwise(x), [m] -> float_type, {2, 3}, {3, 1}

module: "m"
m:x0 = @param:x0 -> float_type, {1}, {0}
m:@1 = @return(m:x0)

module: "n"
n:@0 = @literal{1, 2} -> int32_type, {2}, {1}
"""


def scan(text):
    return list(SYNTAX.scan(text, SYNTAX.start))


def parts(line):
    field, parse_error = parse_instruction(line)
    assert parse_error is None
    return {child.name: line[at : at + child.size] for child, at in zip(field.children, field.offsets, strict=True)}


def test_blocks_are_main_instructions_and_whole_submodules():
    blocks = scan(PROGRAM)
    assert [block.field and block.field.name for block in blocks] == ["module:", "x", "@1", "module:", "module:", None]
    assert [line.name for line in blocks[3].field.children] == ["module:", "m:x0", "m:@1"]
    assert sum(block.size for block in blocks) == len(PROGRAM)


def test_every_leaf_stands_where_its_offsets_say():
    start, leaves = 0, 0
    for block in scan(PROGRAM)[:-1]:
        waiting = [At(block, block.field, block.field_start)]
        for at in waiting:
            waiting += at.children()
            if at.field.raw is not None:
                assert PROGRAM[start + at.value_place.start : start + at.value_place.end] == at.field.raw
                leaves += 1
        start += block.size
    assert leaves > 20


@pytest.mark.parametrize(
    "suffix",
    [", target_id=0", ": 8.2e-05ms, 1%", " # a/b, c", ", target_id=1 # a: 0.1ms, 2%", ", target_id=1: 3ms, 2%"],
)
def test_suffixes(suffix):
    assert parts(f"@1 = relu(x) -> float_type, {{2}}, {{1}}{suffix}")["shape"] == "float_type, {2}, {1}"
    assert parts(f"@2 = @return(@1){suffix}")["suffix"] == suffix.strip()


@pytest.mark.parametrize(
    "name", ["0", "x:0", "main:#output_0", "#output_0", "input image", "a/b.c[0]", "Total", "module"]
)
def test_names_are_opaque(name):
    first, second, _ = scan(f"{name} = @param:{name} -> bool_type, {{1}}, {{0}}\n@1 = not({name})")
    assert (first.field.name, first.parse_errors, second.parse_errors) == (name, (), ())
    assert second.field.children[2].children[0].raw == name


def test_attribute_values_hold_commas_and_brackets():
    field, _ = parse_instruction("@1 = hip::op[shape=float_type, {4}, {1},op=dot[a=1,b=2],tag=,id=@literal:1,](x)")
    assert {child.name: child.raw for child in field.children[2].children} == {
        "shape": "float_type, {4}, {1}",
        "op": "dot[a=1,b=2]",
        "tag": "",
        "id": "@literal:1",
    }


def test_the_drivers_own_lines_are_skipped():
    text = (
        "Reading: a.onnx\nx = @param:x\n\nSummary:\ngpu::gemm: 0.1ms / 2 = 0.05ms, 70%\nRate: 5/sec\nTotal time: 1ms\n"
    )
    assert [(block.field and block.field.name, block.parse_errors) for block in scan(text)] == [("x", ()), (None, ())]


@pytest.mark.parametrize(
    ("line", "marked", "code"),
    [
        ("@1 = relu(x", "(", "syntax-error"),
        ("@1 = add(x,,y)", ",", "syntax-error"),
        ("@1 = squeeze[axes={1](x)", "{", "syntax-error"),
        ("@1 = concat[1](x)", "1", "syntax-error"),
        ("@1 = concat[axis=1,axis=2](x)", "axis", "duplicate-field"),
        ("@1 = relu(x) -> float_type, {2}", "}", "syntax-error"),
        ("@1 = relu(x) float_type", "float_type", "syntax-error"),
        ("x = @param", "m", "syntax-error"),
        ("relu(x)", "relu(x)", "syntax-error"),
        ("@1 = if(x) -> " + "[" * 5000, "[", "limit-exceeded"),
        ("@1 = op[a=" + "{" * 5000, "{", "limit-exceeded"),
        ("@1 = relu(x) -> float_type, {" + "9" * 41 + "}, {1}", "9" * 41, "limit-exceeded"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_line_costs_that_line(line, marked, code):
    broken, sound, _ = scan(f"{line}\n@9 = relu(y)")
    assert [(line[parse_error.start : parse_error.end], parse_error.code) for parse_error in broken.parse_errors] == [
        (marked, code)
    ]
    assert (sound.field.name, sound.parse_errors) == ("@9", ())


def test_format_gives_the_printed_layout():
    messy = (
        '\ufeff\r\n module:"main" # top\r\n\tx=@param:x->float_type,{2,3},{ 3,1 }  \r\n\r\n\r\n# note\r\n'
        '@1 = op[ a = {1,2} , b=c ]( x , x ),[ m,n ] ->[dynamic,half_type,{[1..4],3}]   # sym\r\nmodule: "m"\r\n'
        "@0=@literal{...}"
    )
    tidy = (
        '\ufeffmodule: "main" # top\r\nx = @param:x -> float_type, {2, 3}, {3, 1}\r\n\r\n# note\r\n'
        '@1 = op[a={1, 2},b=c](x,x), [m, n] -> [dynamic, half_type, {[1..4], 3}] # sym\r\n\r\nmodule: "m"\r\n'
        "@0 = @literal{ ... }\r\n"
    )
    assert SYNTAX.format(messy, "  ") == tidy
    assert SYNTAX.format(tidy, "  ") == tidy
    assert SYNTAX.format(PROGRAM, "  ") == PROGRAM
