"""A batch linter that drives a shapelens server over LSP."""
