"""The Joint Bayesian method of Chen, Cao, Wang, Wen and Sun: a face as identity plus variation."""
