"""Reading what users pass in, and the wording of errors."""
