"""How alike the two arms are, before and after matching."""
