"""Gaussian mixtures: their densities, EM and MAP adaptation."""
