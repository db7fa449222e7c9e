"""The ways to score a pair. `base.py` is their contract, and each method owns a folder."""
