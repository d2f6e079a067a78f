class SourceError(Exception):
    """The set as a whole cannot be compiled. The message is for the operator."""


class Unsupported(Exception):
    """One rule cannot be compiled. The message is listed beside its id."""
