"""The five promises under faults. The tests run each trial briefly, and `python -m tests.faults` in full."""
