"""The README's first screen is what the product does."""

import re
from pathlib import Path

from tests.commands import run

ROOT = Path(__file__).parents[1]
MODEL = "examples/onnx/classifier.onnx"


def test_the_example_prints_what_is_shown(monkeypatch):
    monkeypatch.chdir(ROOT)
    shown = re.search(r"```\n(warning\[.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert run("check", MODEL).out.startswith(shown)


def test_the_mended_example_takes_any_batch(tmp_path):
    mended = str(tmp_path / "mended.onnx")
    assert run("check", str(ROOT / MODEL), "--fix", "--output", mended).status == 0
    assert [run("check", path, "--dim", "batch=3").status for path in (str(ROOT / MODEL), mended)] == [1, 0]


def test_links_in_the_manual_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    broken = []
    for page in pages:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor and target.exists() else []
            anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
