"""Fisher vectors: how a face's patches pull on each component of a world model."""
