"""The Study page: a data set, the models trained on it, and the results."""
