"""Partial moments and descriptive statistics."""
