"""The Joint Bayesian page."""
