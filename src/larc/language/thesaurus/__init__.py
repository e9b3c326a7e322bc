"""What everyday words mean: things and their kinds, what they are for, and the values of attributes."""
