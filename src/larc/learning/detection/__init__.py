"""Training what reads a raw scan: the detectors, and the network that tells which way is up."""
