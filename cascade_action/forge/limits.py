"""Keeps within a forge's rate limits. It raises `Unavailable` rather than sleep, so other work goes on."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache, partial

from cascade_action.errors import Unavailable
from cascade_action.forge.protocol import WriteLog

_FIRST_PAUSE_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 3600


@dataclass(frozen=True)
class RateLimits:
    """What one kind of forge allows. `RateLimits("GitHub", ((60, 72),))` is 72 writes in any 60 seconds."""

    forge: str
    writes: tuple[tuple[int, int], ...] = ()


class RateAllowance:
    """What one set of credentials may still do."""

    def __init__(
        self,
        limits: RateLimits,
        clock: Callable[[], float] = time.time,
        writes: Callable[[], AbstractContextManager[list[float]]] | None = None,
    ) -> None:
        """`writes` gives the times of the last writes, where other processes count theirs too."""
        self._limits = limits
        self._clock = clock
        self._lock = threading.Lock()
        own = nullcontext(list[float]())
        self._writes = writes or (lambda: own)
        self._paused_until = 0.0
        self._next_pause = _FIRST_PAUSE_SECONDS

    def spend(self, is_write: bool) -> None:
        """Counts a request that is about to be sent. Raises `Unavailable` if it has to wait."""
        with self._lock:
            now = self._clock()
            if now < self._paused_until:
                raise _wait(f"{self._limits.forge}'s rate limit is reached", self._paused_until - now)
            if not (is_write and self._limits.writes):
                return
            with self._writes() as writes:
                full = [writes[-most] + span for span, most in self._limits.writes if len(writes) >= most]
                if now < max(full, default=0):
                    reason = f"Cascade is keeping to {self._limits.forge}'s limit on creating content"
                    raise _wait(reason, max(full) - now)
                writes[:] = [*writes, now][-max(most for _, most in self._limits.writes) :]

    def observe(self, status: int, headers: Mapping[str, str], message: str) -> None:
        """Notes the pause that a reply asks for. Raises `Unavailable` if it says that a limit was hit.

        `headers` must find a name that is given in lower case.
        """
        with self._lock:
            now = self._clock()
            asked = _asked_pause(headers, now)
            says_so = any(words in message.lower() for words in ("rate limit", "abuse", "submitted too quickly"))
            is_limited = status == 429 or (status == 403 and asked is not None) or (status in (403, 422) and says_so)
            pause = asked or (self._next_pause if is_limited else 0)
            self._paused_until = max(self._paused_until, now + pause)
            self._next_pause = min(2 * self._next_pause, _LONGEST_PAUSE_SECONDS) if is_limited else _FIRST_PAUSE_SECONDS
            if is_limited:
                raise _wait(f"{self._limits.forge}'s rate limit is reached", pause)


@cache
def allowance_of(limits: RateLimits, api_url: str, identity: str, log: WriteLog | None = None) -> RateAllowance:
    """The one allowance of all repositories with these credentials, since forges count by credentials."""
    return RateAllowance(limits, writes=log and partial(log, f"{api_url} {identity}"))


def retry_after(headers: Mapping[str, str]) -> float | None:
    seconds = headers.get("retry-after", "")
    return max(1, int(seconds)) if seconds.isdecimal() else None


def _asked_pause(headers: Mapping[str, str], now: float) -> float | None:
    if seconds := retry_after(headers):
        return seconds
    for prefix in ("x-ratelimit", "ratelimit"):  # GitHub's, and GitLab's
        reset = headers.get(f"{prefix}-reset", "")
        if headers.get(f"{prefix}-remaining") == "0" and reset.isdecimal():
            return min(max(1, int(reset) - now), _LONGEST_PAUSE_SECONDS)  # the bounds hold if this clock is wrong
    return None


def _wait(reason: str, seconds: float) -> Unavailable:
    return Unavailable(f"{reason}; it can go on in {math.ceil(seconds)} seconds", retry_after=seconds)
