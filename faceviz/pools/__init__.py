"""Thread and process pools. The rest of faceviz gets its pools from here."""
