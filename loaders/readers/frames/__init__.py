"""Video and image decoding, shared by all formats."""
