"""Reading photos, and writing PNGs of rendered heads."""
