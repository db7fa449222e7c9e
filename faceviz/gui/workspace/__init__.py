"""Saving and reopening everything that the window holds."""
