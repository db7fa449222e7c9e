"""Demos of Joint Bayesian (Chen et al.), and of Fisher vectors."""
