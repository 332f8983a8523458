"""Brings recorded shapes up to date."""
