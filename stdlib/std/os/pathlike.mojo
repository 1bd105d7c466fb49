"""What can name a file."""


trait PathLike:
    """A type that stands for a path."""

    def __fspath__(self) -> String:
        ...
