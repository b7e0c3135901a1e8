"""Bounds what a language model can cost a pass, in calls and in waiting."""

import time

CALLS = 20
PAUSE = 600  # seconds


class CallAllowance:
    """Allows `CALLS` calls, and as many again once `rest` seconds have passed without one."""

    def __init__(self, rest: float) -> None:
        self._rest = rest
        self._left = CALLS
        self._renewal = 0.0
        self.postponed = 0  # questions that got no answer, and may get one later

    def take(self) -> bool:
        if time.monotonic() >= self._renewal:
            self._left = CALLS
        if not self._left:
            self.postponed += 1
            return False
        self._left -= 1
        return True

    def rest(self) -> None:
        """Starts the wait for renewal. Call it after the request, so that a slow model does not earn more calls."""
        self._renewal = time.monotonic() + self._rest

    def pause(self) -> None:
        self.postponed += 1
        self._left, self._renewal = 0, time.monotonic() + PAUSE
