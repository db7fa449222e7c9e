"""Model files, the library of them, and the face finders."""
