# Google Benchmark programs for kernels and codecs.
