"""An evaluation, as a drill-down: the curve, a point of it, and its trials."""
