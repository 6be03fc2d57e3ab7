"""The one error that is meant for people."""

# The exit status of a command that has said what to change. Starting it again would not help.
EXPLAINED_FAILURE = 2


class KhichdiError(Exception):
    """A failure whose message is a plain sentence that names the cause and what to do."""
