"""The parts of a dialect that it may leave out. Each has defaults that offer nothing."""
