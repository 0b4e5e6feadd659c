"""Sand: small discs with a solver of their own, in single precision."""
