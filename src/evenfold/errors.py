"""Faults that a user can mend. Each message names the cause and what to do next."""


class EvenfoldError(Exception):
    """The root of all errors that are shown without a traceback."""


class SettingsError(EvenfoldError, ValueError):
    """The settings or a contract hold a typo or an impossible value."""


class DataError(EvenfoldError, ValueError):
    """A table or a request cannot be used as it is."""


class SearchError(EvenfoldError):
    """The search could not produce a model."""


class RegistryError(EvenfoldError):
    """The registry cannot be reached, or does not hold what was asked for."""
