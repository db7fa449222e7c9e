"""Faces, data and pictures that several demos share."""
