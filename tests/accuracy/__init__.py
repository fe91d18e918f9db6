"""The accuracy promise, checked through the Python package against higher-precision answers."""
