"""The graph model, and the protocol that a dialect implements."""
