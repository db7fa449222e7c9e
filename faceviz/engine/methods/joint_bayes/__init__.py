"""Chen et al.'s method. `model.py`, `em.py` and `terms.py` have the mathematics, and `system.py` uses it on faces."""
