"""The records that kernels share."""
