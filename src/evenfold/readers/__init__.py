"""From bytes to a table: formats, headers, footers and columns."""
