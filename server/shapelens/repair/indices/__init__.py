"""Stale indices, in the formats that name a layer by its position."""
