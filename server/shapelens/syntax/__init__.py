"""Tolerant parsers that keep spans."""
