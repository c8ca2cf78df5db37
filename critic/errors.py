"""The errors that users see. Each message is plain words that name the cause."""


class CriticError(Exception):
    """The job, or a part of it, could not be done."""


class InputError(CriticError):
    """A file, a brief or a setting is at fault, and the user can put it right."""


class UnavailableError(CriticError):
    """A model, a package, a key or credit cannot be had, so further work on this back end would fail too."""


class BudgetError(UnavailableError):
    """The next request could cost more than is left of what the user agreed to."""


class ConsentError(CriticError):
    """The user has not agreed to paid work or to a large download."""


class CancelledError(Exception):
    """The user stopped the work."""


def first_line(error: Exception) -> str:
    """The start of a library's error, to quote inside a sentence."""
    return str(error).strip().partition("\n")[0][:200].rstrip(".: ") or type(error).__name__
