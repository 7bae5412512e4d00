"""Results in, DataFrames out. Nothing here draws."""
