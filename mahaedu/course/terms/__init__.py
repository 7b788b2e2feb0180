"""A whole term from its graded folders: the scores, who needs help with what, and practice."""
