class FormatError(ValueError):
    """A file or folder cannot be read. The message names the cause and the remedy."""
