"""Where the tuned code in ``robust/_large`` and ``streaming/_large`` takes over, and its sizes.

``python -m benchmarks.covariance_thresholds`` times each at a quarter and four times its value.
"""

#: Rows × columns up to which MCD uses its plain search. Wider or longer, the tuned one is quicker.
PLAIN_MCD_CELLS = 400
#: Subsets × rows up to which MCD tries every subset: up to 16 rows, a few ms spent on certainty.
ENUMERATED_CELLS = 200_000
#: Rows × products of columns that the tuned MCD search tabulates. Beyond it, it samples rows;
#: a smaller sample is a little quicker, and gives a worse start.
MCD_TABLE_CELLS = 700_000

#: Rows up to which a sliding window takes a table one row at a time, unless the window is long.
PLAIN_STREAM_ROWS = 16
#: Columns up to which factorising many windows at once, at O(p³) a row, beats updating one.
BATCH_COLUMNS = 24
#: Matrix cells in one such batch: few enough to stay in the processor's cache. Twice as many take
#: half as long again.
BATCH_CELLS = 75_000
