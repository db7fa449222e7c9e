"""The one place that decides threads and processes."""
