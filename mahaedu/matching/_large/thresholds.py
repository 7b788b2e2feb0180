"""Every number that chooses between two ways to one answer. They affect only time and memory.

``python -m benchmarks.thresholds`` times a job on each side of each of them. Limits past which a
problem is refused are not here: each stands beside its error message.
"""

# Up to so many entries in the matrix of distances, the plain algorithm of `methods` runs.
GREEDY_MATRIX = 500_000
GREEDY_MATRIX_ON_LINE = 200_000
NEIGHBOUR_MATRIX = 100_000
OPTIMAL_MATRIX = 3_000_000
OPTIMAL_MATRIX_ON_LINE = 100_000
FULL_MATRIX = 2_000_000

#: A search of up to so many distances computes them all, and sets up no tree or scan.
SEARCH_MATRIX = 20_000
#: The most neighbours, over all its queries, that one batch of a search asks for.
SEARCH_BATCH = 1 << 17
#: A k-d tree's leaves hold so many rows.
LEAF_SIZE = 48
#: Each thread that queries a k-d tree gets at least so many queries.
QUERIES_PER_THREAD = 500
#: One query of a k-d tree takes as long as scanning TREE_QUERY × TREE_GROWTH ** columns rows.
TREE_QUERY = 450.0
TREE_GROWTH = 1.9
#: Building a k-d tree takes as long, for each of its rows, as scanning so many.
TREE_BUILDING = 400.0
#: A scan computes so many distances at a time, which fit in the processor's cache.
SCAN_TILE = 1 << 17
#: A scan keeps only the least of up to so many distances.
SCAN_BUNDLE = 32

#: From so many rows at one point that differ under a caliper, their ties are not listed.
MANY_TIES = 100
#: Greedy matching ranks all points against each other only if there are no more than so many.
FEW_POINTS = 2_000
#: When a greedy unit's shortlist runs out, those of so many units that come next are refilled too.
LOOK_AHEAD = 128

#: The pairs that optimal matching first considers for a row, and the most that a round adds.
PAIRS_PER_ROW = 8
#: So many neighbouring rows are checked against the dual prices at a time.
PRICING_BLOCK = 64
#: Prices are guessed from a subsample only if each side has more than so many distinct rows,
SUBSAMPLE_FROM = 100
#: and if after a few steps this share of rows is still unsettled, in pair and in full matching.
UNSETTLED_PAIRS = 0.03
UNSETTLED_FULL = 0.3
#: A subsample is solved for at most so many rounds, or until only this share of rows can improve.
GUESS_ROUNDS = 8
GUESS_VIOLATED = 0.3
#: Column generation gives way to the matrix after visiting (rows² × columns) / this many edges.
MATRIX_STEPS_PER_EDGE = 400
