"""Partitions, and NNS regression as a curve, an index or a grid."""
