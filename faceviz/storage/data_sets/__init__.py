"""Recognising a data set by its layout, and listing what it holds."""
