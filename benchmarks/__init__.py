"""Timing the census beside its peers, and each of its interfaces. See docs/performance.md."""
