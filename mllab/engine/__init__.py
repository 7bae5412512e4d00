"""Runs trials in worker processes: scheduling, caching, failure and cancelling."""
