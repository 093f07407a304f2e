"""What a row is: the contract, its formulas and rules, and the parser of cells."""
