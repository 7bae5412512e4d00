"""Plain values and small helpers, shared by every layer."""
