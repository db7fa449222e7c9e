"""From a data set to faces that are ready to use."""
