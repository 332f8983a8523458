"""The ways in which a GE graph is written. Each is read into the same kind of node."""
