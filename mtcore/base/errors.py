"""The one exception that stands for a user's mistake."""


class UserError(Exception):
    """A fault in the input. The message is one line with the file, the place and the remedy."""
