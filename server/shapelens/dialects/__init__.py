"""One package a file format."""
