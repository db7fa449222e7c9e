"""Checks that the pictures mean what they say."""
