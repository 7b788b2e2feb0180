"""A page's source: reading it, running its code, and numbering what it holds."""
