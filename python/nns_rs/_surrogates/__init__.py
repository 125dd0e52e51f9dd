"""Surrogate data."""
