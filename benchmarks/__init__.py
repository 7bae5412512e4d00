"""Measurements of speed, error and coverage. Run each as `python -m benchmarks.NAME`."""
