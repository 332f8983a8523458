"""Operators that the user defines in the settings: their rules, read and run."""
