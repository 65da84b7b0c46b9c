"""Benchmarks beside PyTorch: `python -m benchmarks`."""
