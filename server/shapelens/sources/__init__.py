"""What stands behind the text that the engine reads: a text file or a binary model."""
