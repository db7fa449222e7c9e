"""The demos, a module per subject. Each module lists its own in `DEMOS`."""
