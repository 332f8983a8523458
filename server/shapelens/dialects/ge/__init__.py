"""Dumps of the Ascend Graph Engine (GE), and the graphs that torchair hands to it."""
