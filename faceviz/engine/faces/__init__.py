"""Finding, aligning and rendering faces."""
