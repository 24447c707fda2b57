"""The one exception that ncdb raises on purpose."""


class NcdbError(Exception):
    """A problem that the user can mend. The message says where, what and how to go on."""
