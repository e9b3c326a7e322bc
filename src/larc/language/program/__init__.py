"""Programs: what a sentence asks for, as typed nodes that print in the syntax of NS3D and LARC."""
