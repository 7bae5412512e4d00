"""Making, following and deleting links."""
