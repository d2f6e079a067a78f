"""Moving a live site here: what is still held back, probing its origins, and checking that all is ready."""
