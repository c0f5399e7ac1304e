"""What `python -m benchmarks` times, and how."""
