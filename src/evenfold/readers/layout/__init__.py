"""From a sheet to a raw table: its header, its footer, and the rows between that are no data."""
