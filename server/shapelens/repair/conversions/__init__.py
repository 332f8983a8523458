"""Mends the types and versions that converters get wrong."""
