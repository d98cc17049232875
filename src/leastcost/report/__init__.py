"""Results as a page: a plain summary first, then templates."""
