"""Comparing samples: analysis of variance, superiority and stochastic dominance."""
