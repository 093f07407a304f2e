"""What a table's columns appear to be: drafting a contract, and the audit."""
