import pytest

from shapelens.syntax.migraphx.parser import ProgramSyntax
from tests.dialects.migraphx.programs import FILE, said
from tests.drawn import shapes

PARAMETER = "x = @param:x -> float_type, {2, 3}, {3, 1}"
STALE = "@1 = relu(x) -> float_type, {2, 4}, {4, 1}"
PROGRAM = f'module: "main"\n{PARAMETER}\n{STALE}\n@2 = @return(@1)\n\n\n'
TIMED = f"{PARAMETER}: 0.001ms, 1%\n{STALE}: 2e-02ms, 99%\n@2 = @return(@1)\n"
START = "Running [ MIGraphX Version: 2.14.0 ]: migraphx-driver perf a.onnx\n[2025-03-04 05:06:07]\nReading: a.onnx\n"
END = "MIGRAPHX_TRACE_EVAL=0\\ \n[2025-03-04 05:06:09]\n[ MIGraphX Version: 2.14.0 ] Complete(2s): migraphx-driver\n"
REPORT = """\
Summary:
gpu::code_object::relu_kernel<float_type(2x3), float_type(2x3)>: 0.02ms / 1 = 0.02ms, 99%
@param: 0.001ms / 1 = 0.001ms, 1%
gpu::gemm: 0.1ms, 70%

Batch size: 1
Rate: 50000 inferences/sec
Total time: 0.02ms (Min: 0.01ms, Max: 0.03ms, Mean: 0.02ms, Median: 0.02ms)
Percentiles (90%, 95%, 99%): (0.02ms, 0.02ms, 0.03ms)
Total instructions time: 0.021ms
Overhead time: 0.0001ms, -0.001ms
Overhead: 1%, -5%
"""
MESSAGES = """\
Quantizing to bf16 ...
Quantizing weights to int4 ...
Compiling ...
Compilation time: 12.5ms
The program is already compiled, skipping compilation ...
[WARNING]: Quantization options are ignored as the program is already compiled.
Warning: onnx model is not topologically sorted.
rocTX:\tLoading rocTX library...
Unused environment variable: MIGRAPHX_ODD
rms_tol: 0.001
atol: 0.001
rtol: 0.001
Verify steps: 3
Verify: relu
Skip: 2
FAILED: a.onnx
RMS Error: 0.3
ref:0.5, -1e-05, nan
target:1, 2, inf
Ref data is all zeros
Max diff: 1.5
Mismatch at 0: 0.5 != 1
Non finite number found in target at 2: inf
Shape mismatch {float_type, {2}, {1}} != {float_type, {3}, {1}}
Instruction relu threw an exception.
Exception: a = b
Failure starts at: 1
MIGraphX verification passed successfully.
terminate called after throwing an instance of 'migraphx::exception'
  what():  no device
Aborted (core dumped)
"""


def logged(text, source="main.cpp", colour=""):
    stamp = f"2026-03-04 05:06:07.000089 [INFO] [/src/driver/{source}:12]"
    return "".join(f"{colour}{stamp} {line}{colour}\n" for line in text.splitlines())


OUTPUTS = {
    "read": START + PROGRAM + END,
    "messages": MESSAGES + PROGRAM + MESSAGES,
    "run": f"{START}{PROGRAM}Allocating params ... \n{PROGRAM}{END}",
    "time": f"{START}{PROGRAM}Allocating params ... \nRunning ... \nTotal time: 0.1ms\n{END}",
    "perf": f"{START}{PROGRAM}Allocating params ... \nRunning performance report ... \n{TIMED}{REPORT}{END}",
    "perf, saved to a binary": f"{START}Allocating params ... \nRunning performance report ... \n{TIMED}{REPORT}{END}",
    "perf, without stderr": PROGRAM + TIMED + REPORT,
    "perf, with a submodule": f"{PROGRAM}{TIMED.rstrip()}m:@0 = undefined -> float_type, {{}}, {{}}: 0ms, 0%\n",
    "run, with the logger": logged(START) + PROGRAM + logged("Allocating params ...") + PROGRAM + logged(END),
    "verify's log file": logged(START) + logged(PROGRAM + MESSAGES, "verify.cpp"),
    "verify in a terminal": logged(START, colour="\x1b[0m") + logged(PROGRAM, "verify.cpp", "\x1b[0m"),
}


def verdict(text):
    return [(d.code, d.message) for d in said(text)], shapes(text, FILE)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", OUTPUTS)
def test_saved_output_gives_what_the_bare_program_gives(name, ending):
    text = OUTPUTS[name].replace("\n", ending)
    assert [d.code for d in said(text)] == ["recorded-shape"]
    assert verdict(text) == verdict(PROGRAM) == verdict(ProgramSyntax().format(text, "  "))


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_scan_may_resume_at_any_block(name):
    syntax, text = ProgramSyntax(), OUTPUTS[name] + START + PROGRAM
    blocks = list(syntax.scan(text, syntax.start))
    for index, block in enumerate(blocks):
        assert [(b.size, b.state) for b in syntax.scan(text, block.state)] == [
            (b.size, b.state) for b in blocks[index:]
        ]
        text = text[block.size :]


@pytest.mark.parametrize(
    "line",
    ["@3 relu(x)", "Total relu(x)", "Running = relu(x", "Rate=relu(x", "ref:@3 relu(x)", "MIGRAPHX_A=relu(x", "[2025]"],
)
@pytest.mark.parametrize("place", ["{0}{1}\n", "{0}Allocating params ...\n{0}{1}\n"])
def test_a_mistyped_instruction_is_no_message(line, place):
    assert "syntax-error" in [d.code for d in said(START + place.format(PROGRAM, line) + END)]


@pytest.mark.parametrize(
    "later", [PROGRAM, logged(PROGRAM, "verify.cpp"), f"Allocating params ...\n{END}{START}{PROGRAM}"]
)
def test_each_later_program_is_checked_by_itself(later):
    sound = PROGRAM.replace("{2, 3}, {3, 1}", "{2, 4}, {4, 1}")
    assert said(START + sound + later.replace("{2, 3}, {3, 1}", "{2, 4}, {4, 1}")) == []
    assert [d.code for d in said(START + sound + later)] == ["recorded-shape"]


def test_an_early_release_prints_its_programs_without_headers():
    def program(length):
        return (
            f"@0 = @literal{{ ... }} -> float_type, {{{length}}}, {{1}}\n@1 = relu(@0) -> float_type, {{20}}, {{1}}\n"
        )

    assert said("\n".join([program(20)] * 3)) == []
    assert [d.code for d in said("\n".join([program(20), program(20), program(30)]))] == ["recorded-shape"]
    assert {d.code for d in said(program(20) * 2)} == {"duplicate-name"}
    assert shapes(f"{PARAMETER}\n\n@0 = relu(x)", FILE)["@0"] == "float32[2, 3]"
