"""An overview as one file of HTML, which asks for nothing else."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from shapelens.ide.overview.data import Json

_PAGE = files(__package__) / "page"
_IMPORT = re.compile(r'^import [^;]+ from "\./(\w+\.js)";\n', re.MULTILINE)


def html(overview: Json) -> str:
    """The model's text is only in the JSON, where no `<` is left to end the element."""
    style, script = (_PAGE / "graph.css").read_text("utf-8"), _with_imports("alone.js", set())
    policy = f"default-src 'none'; base-uri 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'"
    data = json.dumps(overview, separators=(",", ":")).replace("<", "\\u003c")
    return f"""<!DOCTYPE html>
<html lang="en" class="alone">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width">
<title>Graph</title>
<style>{style}</style>
</head>
<body>
<noscript>This graph is drawn by a script. Open the file in a browser.</noscript>
<script type="application/json" id="overview">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def _with_imports(name: str, included: set[str]) -> str:
    """Each module takes the place of its first import. They then share one scope, so their names must differ."""
    if name in included:
        return ""
    included.add(name)
    return _IMPORT.sub(lambda match: _with_imports(match[1], included), (_PAGE / name).read_text("utf-8"))


def _digest(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
