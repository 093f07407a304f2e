"""New rows, compared with a model's training rows."""
