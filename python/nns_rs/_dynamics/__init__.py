"""Nonlinear dynamics."""
