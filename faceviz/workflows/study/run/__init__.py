"""Training, calibrating and evaluating."""
