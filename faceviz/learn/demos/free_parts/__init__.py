"""Demos of the free-parts method and its rules GM, AM and WIAM (Lucey and Chen)."""
