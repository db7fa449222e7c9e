"""Demos of the second paper, and of Fisher vectors."""
