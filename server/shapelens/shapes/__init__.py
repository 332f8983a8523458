"""Dims, tensors and the mathematics that every framework shares."""
