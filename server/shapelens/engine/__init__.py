"""Incremental inference and forks."""
