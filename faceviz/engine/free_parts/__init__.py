"""Lucey and Chen's free-parts method: a face as a bag of patches."""
