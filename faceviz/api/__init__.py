"""The public functions and their results: a small, stable layer over the workflows, exported by `faceviz`."""
