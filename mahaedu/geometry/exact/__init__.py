"""The engine that computes in fractions, roots and symbols."""
