"""From a data set or a score file to error rates, and back down to single trials."""
