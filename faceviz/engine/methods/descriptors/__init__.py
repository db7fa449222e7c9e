"""What Joint Bayesian sees of a face: LBP, SIFT and their kin, and Fisher vectors."""
