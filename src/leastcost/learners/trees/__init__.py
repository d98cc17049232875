"""Single trees that people can read, and the probability trees that are built from them."""
