"""Altair charts: a DataFrame in, a chart out."""
