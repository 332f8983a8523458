"""Answers to what a graph asks about the files around it."""
