"""Timings and accuracy, each beside a peer in the same run. `python -m benchmarks --help` lists them."""
