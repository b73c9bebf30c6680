"""How a call to a document service fails. Messages are for an admin, and name no document."""

import contextlib
from collections.abc import Iterator

from config.errors import SetupError
from knowledge.document import Unreadable


class ServiceError(Unreadable):
    """A refusal, or no usable answer."""

    def __init__(self, message: str, *, status: int = 0, code: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        """The service's own word for it."""


class Unavailable(ServiceError):
    """No answer, so the same call may succeed later."""


class Throttled(Unavailable):
    """The service asks us to slow down."""


class Refused(ServiceError):
    """The service's answer is no."""


class NotFound(Refused):
    """It does not exist, or is hidden from us: services do not tell those apart."""


@contextlib.contextmanager
def as_service_errors(service: str) -> Iterator[None]:
    """For code that takes a service's answers apart, and so trusts their shape."""
    try:
        yield
    except SetupError as error:
        raise Unavailable(str(error)) from error
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else type(error).__name__
        raise Unavailable(f"{service}'s answer makes no sense ({cause})") from error
