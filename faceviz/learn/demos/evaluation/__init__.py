"""Demos of thresholds, error rates and evidence."""
