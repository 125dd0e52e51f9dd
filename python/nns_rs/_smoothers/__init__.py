"""The classical smoothers."""
