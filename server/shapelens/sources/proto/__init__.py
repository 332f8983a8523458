"""Protobuf's binary format, for any schema table with field numbers."""
