"""The base of the frozen, typed records that the parts hand each other."""

import hashlib
from collections.abc import Callable
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from critic.errors import InputError

T = TypeVar("T")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def replace(self, **fields: Any) -> Self:
        """A copy with these fields changed. They are not validated: a user's values go through `valid`."""
        return self.model_copy(update=fields)


def fingerprint(*parts: object) -> str:
    """A key that changes whenever one of the parts does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def first_fault(error: ValidationError) -> str:
    """Where a record's first fault is and what it is, as in `criteria.0.weight: should be greater than 0`."""
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{'.'.join(map(str, fault['loc']))}: {message}" if fault["loc"] else message


def valid(record: Callable[..., T], **fields: Any) -> T:
    """A record made from a user's settings."""
    try:
        return record(**fields)
    except ValidationError as error:
        raise InputError(f"Bad value for {first_fault(error).replace('_', ' ')}.") from error
