"""Tables: reading and writing files, column types, and encoding rows for learners."""
