"""Time-series basics."""
