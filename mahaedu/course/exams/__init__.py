"""An assignment as printed papers, and as a quiz for a course system."""
