"""Results as text, JSON and CI formats."""
