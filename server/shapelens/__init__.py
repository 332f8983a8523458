"""Tensor shapes for neural-network graphs kept as text."""
