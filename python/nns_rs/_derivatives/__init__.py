"""Slopes and curvatures: of a relation seen in data, and of a function that can be called."""
