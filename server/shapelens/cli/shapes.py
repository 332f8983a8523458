"""`shapelens shapes`."""

from shapelens.cli.first import command

shapes = command("shapes")
