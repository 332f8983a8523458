"""Root causes and verified fixes."""
