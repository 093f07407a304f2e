"""From bytes to a table or a trace. A table passes `formats`, `layout` and `columns`, in that order."""
