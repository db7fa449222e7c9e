"""From two photos to their scores, their verdict and its reasons."""
