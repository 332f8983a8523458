"""`shapelens check`."""

from shapelens.cli.first import command

check = command("check")
