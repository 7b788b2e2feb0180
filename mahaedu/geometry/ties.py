"""What counts as a tie, wherever distances in floats are compared."""

#: Two distances D that differ by no more than this are tied. Plain equality would not do: rounding
#: parts distances that are equal on paper, and would then choose between the rows.
TIE = 1e-10
