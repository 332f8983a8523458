"""Gives a graph other input shapes, by following each input axis through it as a factor of a dim."""
