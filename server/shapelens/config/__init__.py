"""Settings from files, flags and editors."""
