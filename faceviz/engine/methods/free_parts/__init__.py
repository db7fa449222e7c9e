"""Lucey and Chen's method: patches, world models, the pose weight δ, and the rules from GM to WIAM."""
