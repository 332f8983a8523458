"""Which input sizes work, as `sizes` tells it, and as the cause of an error."""
