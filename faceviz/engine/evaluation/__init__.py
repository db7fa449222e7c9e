"""Error rates, reference scores and protocols."""
