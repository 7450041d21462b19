"""The one error that users can cause."""


class InputError(ValueError):
    """A frame, file or parameter cannot be used. The message names it and says why."""
