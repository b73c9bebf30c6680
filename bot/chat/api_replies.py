"""Reading a platform's replies, any field of which may be missing, null or of another shape."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from bot.chat.protocol import Refused

P = ParamSpec("P")
T = TypeVar("T")


def without_nulls(value: Any) -> Any:
    """So that a null field is a missing one."""
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [without_nulls(inner) for inner in value]
    return value


def reads_replies(
    call: Callable[P, Coroutine[Any, Any, T]],
) -> Callable[P, Coroutine[Any, Any, T]]:
    """A reply that makes no sense fails as a refusal, which every caller is ready for."""

    @wraps(call)
    async def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await call(*args, **kwargs)
        except KeyError as missing:
            raise Refused(f"{call.__qualname__}: the reply lacks {missing}") from None
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            # Its text could quote the reply.
            raise Refused(f"{call.__qualname__}: an odd reply ({type(error).__name__})") from None

    return guarded
