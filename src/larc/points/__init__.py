"""Point clouds: sampling, PointNet++, VoteNet and detection."""
