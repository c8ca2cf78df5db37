"""Counting US dollars. A request's worst case is reserved before it goes out, and settled after."""

import math
from collections.abc import Callable
from functools import partial
from typing import Self

from critic.errors import BudgetError

ROUNDING = 1e-9


class Account:
    """Kept in memory. A workspace has one that lasts."""

    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self._entries: dict[object, float] = {}

    @property
    def spent(self) -> float:
        return sum(self._entries.values())

    @property
    def left(self) -> float:
        return self.limit - self.spent

    def for_run(self, run: str, budget: float = math.inf) -> Self:
        """The account that one run's requests are charged to. In memory, runs are not told apart."""
        return self

    def require(self, usd: float) -> None:
        if usd and usd > (left := self.left) + ROUNDING:
            cents = math.floor(100 * max(left, 0) + ROUNDING)
            raise BudgetError(f"The next step can cost up to {dollars(usd)}, and ${cents / 100:.2f} is left to spend.")

    def reserve(self, usd: float) -> Callable[[float], object]:
        """Count `usd` as spent, or raise BudgetError. Gives the function that replaces it with the true cost."""
        self.require(usd)
        settle = partial(self._entries.__setitem__, object())
        settle(usd)
        return settle


def dollars(usd: float) -> str:
    """A worst-case cost, rounded up, so that no bill is higher than what was shown."""
    return f"${math.ceil(100 * usd - ROUNDING) / 100:.2f}"
