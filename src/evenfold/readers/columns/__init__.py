"""From a raw table's columns to the contract's features, label, group, time and site."""
