"""TODO: goes once profiling/ imports these from data.numerals."""

from ..data.numerals import decimal_mark, looks_numeric, looks_wordy, read_numbers

__all__ = ["decimal_mark", "looks_numeric", "looks_wordy", "read_numbers"]
