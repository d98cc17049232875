"""Tables too large for memory, and work shared among machines."""
