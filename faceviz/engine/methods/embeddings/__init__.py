"""Scoring another system's embeddings."""
