"""The text of a document: edits, lines and offsets."""
