"""`precog doctor`."""


def command() -> None:
    """Not built yet."""
