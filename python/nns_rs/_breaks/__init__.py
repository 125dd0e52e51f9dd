"""Structural breaks."""
