"""Seasonality, and forecasts of one series, of many, and of a panel."""
