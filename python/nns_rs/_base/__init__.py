"""What all families share: input conversion, results, plots and settings."""
