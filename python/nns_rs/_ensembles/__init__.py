"""Ensembles of NNS regressions: stacking and boosting."""
