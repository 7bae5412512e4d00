"""Views that every task has."""
