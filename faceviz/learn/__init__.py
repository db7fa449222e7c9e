"""Lessons without a screen: their files, the demos that they stand on, and the answers to their exercises."""
