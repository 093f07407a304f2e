"""What predictions say about a model: metrics, intervals, comparisons, the gate and drift."""
