"""Trace and what-if: requests that are made up or sampled, judged by the edge's binary. Nothing here writes."""
