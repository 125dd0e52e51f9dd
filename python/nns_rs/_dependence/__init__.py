"""Nonlinear dependence, causation and their permutation tests."""
