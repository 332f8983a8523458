from tests.commands import BAD, GOOD, run


def test_dot_is_the_default():
    ran = run("graph", "-", "--input", "data=2,3,8,8", stdin=GOOD)
    assert ran.status == 0
    assert ran.out.startswith("digraph ")
    assert 'n0 -> n1 [label="float32[2, 3, 8, 8]"];' in ran.out


def test_an_error_is_drawn_and_reported():
    ran = run("graph", "-", "--format", "mermaid", stdin=BAD)
    assert ran.status == 1
    assert 'n2 ==>|"float32[1, 4, 6, 6]"| n3' in ran.out
    assert "style n3 stroke:#d1242f" in ran.out
    assert "shape-mismatch" in ran.err
