"""The maximum entropy bootstrap."""
