"""Failures that are the user's to mend. Each message is one line: the cause and the way out."""

DAMAGED = "the workspace's cache is damaged; `kg refresh` builds it again from the stored sources"


class Error(Exception):
    """The base of every error that bibkg raises on purpose."""


class UnreadableError(Error):
    """A source that gives no record at all."""


class NotFoundError(Error):
    """No such source, entity or canned query."""


class QueryError(Error):
    """A query that was not answered, with the HTTP status that says whose fault that is."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status
