"""The workloads that bench/run.py times beside the peers."""
