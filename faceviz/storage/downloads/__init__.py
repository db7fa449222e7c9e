"""Downloading the detector and the public face sets."""
