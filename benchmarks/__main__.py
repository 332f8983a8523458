"""Runs the benchmarks and prints their tables."""

from __future__ import annotations

from pathlib import Path

import click

from benchmarks import batch, bodies, files, models, overview, server
from benchmarks.graphs import SPELLINGS

PARTS = {
    part.__name__: part
    for part in (
        server.latency,
        server.growth,
        server.weights,
        server.leaks,
        bodies.bodies,
        batch.check,
        batch.repair,
        batch.copies,
        models.models,
        overview.graph,
    )
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--dialect", "dialects", multiple=True, type=click.Choice(list(SPELLINGS)))
@click.option("--file", "paths", multiple=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--sizes", "proved", multiple=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(parts: tuple[str, ...], dialects: tuple[str, ...], paths: tuple[Path, ...], proved: tuple[Path, ...]) -> None:
    """Measure some PARTS, or the given files; with neither, every part."""
    for name in parts or (() if paths or proved else PARTS):
        PARTS[name](dialects or list(SPELLINGS))
    if binary := [path for path in paths if path.suffix == ".onnx"]:
        models.measure(binary)
    if texts := [path for path in paths if path not in binary]:
        files.measure(texts)
    if proved:
        batch.sizes(proved)


main()
