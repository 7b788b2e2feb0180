"""Every number that chooses between two ways to one answer. They affect only time and memory.

``python -m benchmarks.thresholds NAME`` times the jobs that set each, on both sides of its value.
Sizes are treated × controls. Limits past which a problem is refused are not here: each stands
beside its error message.
"""

# The plain algorithms of `methods` run until another way is about twice as fast.

#: Entries in the matrix, for nearest neighbours. The other way gains 1× at 185 × 430, 2× at
#: 400 × 1,200 and 3× at 700 × 2,000.
NEAREST_MATRIX = 500_000
#: Entries in the matrix, for optimal and full matching. The other way gains 1× to 2× at
#: 185 × 16,000, the size of NSW-CPS, and 10× at 2,000 × 10,000.
OPTIMAL_MATRIX = 3_000_000
#: The Hungarian method can take rows² × columns steps. On five columns it wins at 700 × 1,400
#: whatever the overlap; on two, with separated arms, it loses 5× at 1,000 × 2,100.
OPTIMAL_STEPS = 1_000_000_000

# The search for neighbours. Set on 10,000 × 100,000 with 5 columns for the k-d tree, on
# 2,000 × 50,000 with 20 for the scan, and on 3,000 × 30,000 with 4 to 8 for the choice of the two.

#: A search of up to so many distances computes them all, and sets up no tree or scan.
SEARCH_MATRIX = 20_000
#: The most neighbours, over all its queries, that one batch of a search asks for.
SEARCH_BATCH = 1 << 17
#: A k-d tree's leaves hold so many rows. A quarter or four times as many take a fifth longer.
LEAF_SIZE = 48
#: Each thread that queries a k-d tree gets at least so many queries.
QUERIES_PER_THREAD = 500
#: One query of a k-d tree takes as long as scanning TREE_QUERY × TREE_GROWTH ** columns rows.
TREE_QUERY = 300.0
TREE_GROWTH = 1.9
#: Building a k-d tree takes as long, for each of its rows, as scanning so many.
TREE_BUILDING = 400.0
#: A scan computes so many distances at a time, which fit in the processor's cache.
SCAN_TILE = 1 << 17
#: A scan keeps only the least of up to so many distances.
SCAN_BUNDLE = 32

# Ties and greedy matching. Set on 2,000 × 10,000.

#: From so many rows at one point that differ under a caliper, their ties are not listed. On two
#: binary columns within a score caliper, that gains 10× to 20×.
MANY_TIES = 100
#: Greedy matching then ranks all points against each other, if there are no more than so many.
#: On the same data that gains 6×.
FEW_POINTS = 2_000
#: When a unit's shortlist runs out, those of so many units that come next are refilled too. With
#: poor overlap, a quarter or four times as many take a quarter longer.
LOOK_AHEAD = 128

# Optimal matching by column generation. Set on 2,000 × 10,000 with poor overlap, on separated
# arms, and on nearly equal arms.

#: The pairs that it first considers for a row, and the most that one round adds.
PAIRS_PER_ROW = 8
#: So many neighbouring rows are checked against the dual values at a time.
PRICING_BLOCK = 64
#: Dual values are guessed from a subsample only if each side has more distinct rows than this,
SUBSAMPLE_FROM = 100
#: and if after a few steps this share of rows is still unsettled, in pair and in full matching.
UNSETTLED_PAIRS = 0.03
UNSETTLED_FULL = 0.3
#: A subsample is solved for at most so many rounds, or until only this share of rows can improve.
#: A rougher guess can cost 10× on separated arms or binary columns.
GUESS_ROUNDS = 12
GUESS_VIOLATED = 0.05
#: It gives way to the matrix after visiting rows² × columns / this many edges, which takes about
#: half as long as the matrix does at its worst.
MATRIX_STEPS_PER_EDGE = 100
