# The bench.
