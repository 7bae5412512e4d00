"""Densities of tables, in the units of their own columns."""
