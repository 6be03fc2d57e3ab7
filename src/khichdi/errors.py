"""The one error that is meant for people."""


class KhichdiError(Exception):
    """A failure whose message is a plain sentence that names the cause and what to do."""
