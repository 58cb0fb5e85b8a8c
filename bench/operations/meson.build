# Google Benchmark programs for whole operations.
