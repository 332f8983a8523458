"""Which sizes of its inputs a graph accepts."""
