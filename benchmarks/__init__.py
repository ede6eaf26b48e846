"""Headwater's speed, as ratios within one run. See docs/benchmarks.md."""
