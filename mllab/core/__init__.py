"""Plain values with no I/O, shared by every layer."""
