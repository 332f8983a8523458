import json
import re
from base64 import b64encode
from hashlib import sha256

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


def test_html_is_one_file_in_which_names_stay_text():
    name = "</script><!--<img src=x>"
    ran = run("graph", "-", "--format", "html", stdin=GOOD.replace('name: "relu"', f'name: "{name}"'))
    data, script = re.findall(r"<script[^>]*>(.*?)</script>", ran.out, re.DOTALL)
    assert (ran.status, "<" in data) == (0, False)
    assert name in [node["name"] for node in json.loads(data)["nodes"]]
    assert "class View" in script
    assert not re.search(r"^import ", script, re.MULTILINE)
    assert f"script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'" in ran.out
