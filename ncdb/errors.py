"""The exceptions that ncdb raises on purpose."""


class NcdbError(Exception):
    """A problem that the user can mend. The message says where, what and how to go on."""


class LockedError(NcdbError):
    """Another program, or another connection of this one, has the warehouse open."""


class UsageError(NcdbError):
    """Wrong options that the parser can't see. They get its exit status."""


class UnsuitedError(NcdbError):
    """A method can't score this kind of input at all, such as compounds without sentences."""
