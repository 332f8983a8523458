"""Writes the table of ONNX's operator signatures from the installed onnx."""

from pathlib import Path

from shapelens.dialects.onnx.installed import table
from shapelens.dialects.onnx.signatures import TABLE

if __name__ == "__main__":
    Path(TABLE).write_text(table(), encoding="ascii", newline="\n")
