"""The public functions and their results: a small, stable face on the workflows. `faceviz` itself exports them."""
