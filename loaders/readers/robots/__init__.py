"""A robot's description: the joints of a URDF, and the shapes that it names."""
