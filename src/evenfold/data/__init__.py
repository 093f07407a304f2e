"""Tables: contracts, readers, the audit and the fold plan."""
