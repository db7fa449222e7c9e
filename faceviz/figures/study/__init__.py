"""Figures of error rates and of the checks."""
