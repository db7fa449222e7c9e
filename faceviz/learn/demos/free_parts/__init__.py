"""Demos of the first paper."""
