"""What every network is made of. One forward pass runs on numpy arrays to answer, and on torch tensors to train."""
