"""`shapes`, `summary` and `diff`."""

import csv
import io
import json

from tests.commands import BAD, GOOD, run, write


def test_shapes_as_a_table():
    write({"net.prototxt": GOOD})
    assert run("shapes", "net.prototxt", "--input", "data=n,3,8,8").out.splitlines()[::3] == [
        "Tensor  Node  Operator     Shape                Layout",
        "conv    relu  ReLU         float32[n, 4, 8, 8]  NCHW",
    ]


def test_shapes_keeps_errors_off_its_table():
    write({"net.prototxt": BAD})
    ran = run("shapes", "net.prototxt")
    assert ran.status == 1
    assert "shape-mismatch" in ran.err
    assert "shape-mismatch" not in ran.out


def test_csv_holds_no_formula():
    write({"net.prototxt": GOOD.replace('"join"', '"=SUM(1,2)"')})
    row = list(csv.DictReader(io.StringIO(run("shapes", "net.prototxt", "--format", "csv").out)))[-1]
    assert (row["name"], row["shape"]) == ("'=SUM(1,2)", "[1, 7, 8, 8]")


def test_summary_totals():
    write({"net.prototxt": GOOD})
    total = run("summary", "net.prototxt", "--format", "json").files[0]["total"]
    assert total == {"parameters": 4 * 27 + 4, "multiply_adds": 4 * 64 * 27, "activation_bytes": 4 * 64 * (3 + 4 + 7)}
    assert "Multiply-adds:     6912 * n\n" in run("summary", "net.prototxt", "--input", "n,3,8,8").out


def test_summary_says_what_it_does_not_know():
    write({"net.prototxt": GOOD + 'layer { name: "own" type: "MyOwnLayer" bottom: "join" top: "own" }'})
    assert run("summary", "net.prototxt", "--format", "json").files[0]["total"]["parameters"] is None
    assert "unknown for 1 node; the others add up to 112\n" in run("summary", "net.prototxt").out


def test_a_command_about_one_graph_refuses_anything_else():
    write({"solver.prototxt": "base_lr: 0.1"})
    for path, reason in (("solver.prototxt", "no graph"), (".", "folder"), ("gone", "No such file")):
        ran = run("summary", path)
        assert ran.status == 2
        assert reason in ran.err


def test_diff_puts_the_cause_on_top():
    extra = 'layer { name: "extra" type: "ReLU" bottom: "conv" top: "conv" }\n'
    new = GOOD.replace("num_output: 4", "num_output: 5").replace('layer { name: "join"', extra + 'layer { name: "join"')
    write({"old.prototxt": GOOD, "new.prototxt": new})
    changes = json.loads(run("diff", "old.prototxt", "new.prototxt", "--format", "json").out)["changes"]
    assert [(change["id"], change["change"], change["cause"]) for change in changes] == [
        ("conv:0", "changed", True),
        ("relu:0", "changed", False),
        ("join:0", "changed", False),
        ("extra:0", "added", False),
    ]
    ran = run("diff", "new.prototxt", "old.prototxt", "--exit-code")
    assert ran.status == 1
    assert ran.out.startswith("First cause: old.prototxt:3: Convolution 'conv' now gives float32[1, 4, 8, 8], not")
    assert ran.out.endswith("3 tensors changed, 0 added, 1 removed.\n")
    assert run("diff", "old.prototxt", "old.prototxt", "--exit-code")[:2] == (0, "No tensor differs.\n")
