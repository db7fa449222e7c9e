"""From scored trials to error rates, groups and single trials."""
