"""The `shapelens` command. Each subcommand is the click command of that name in the module of that name."""

from __future__ import annotations

from importlib import import_module

import click

COMMANDS = (
    "check",
    "shapes",
    "summary",
    "sizes",
    "diff",
    "graph",
    "dump",
    "pack",
    "annotate",
    "resize",
    "explain",
    "serve",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"shapelens.cli.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="shapelens", prog_name="shapelens")
def main() -> None:
    """Infer and check tensor shapes in neural-network graphs kept as text."""
