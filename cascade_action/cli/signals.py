"""Passes a signal on to builds and git commands. Each has a session of its own, so the signal would not reach it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from cascade_action.git.process import resume_programs, stop_programs

_ENDING = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


@contextmanager
def ending_programs() -> Iterator[None]:
    """A signal that ends the command first ends its programs, and then does what it would have done."""
    is_main = threading.current_thread() is threading.main_thread()  # no other may set a handler
    earlier = {number: signal.getsignal(number) for number in _ENDING if is_main}
    earlier = {number: handler for number, handler in earlier.items() if handler not in (signal.SIG_IGN, None)}

    stoppers: list[threading.Thread] = []

    def handle(number: int, _: FrameType | None) -> None:
        signal.signal(number, earlier[signal.Signals(number)])
        # On another thread, since this one may have been interrupted while it was starting a program.
        stoppers.append(threading.Thread(target=_stop_and_repeat, args=(number,)))
        stoppers[-1].start()

    for number in earlier:
        signal.signal(number, handle)
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
        for stopper in stoppers:
            stopper.join()
        resume_programs()


def _stop_and_repeat(number: int) -> None:
    stop_programs()
    signal.pthread_kill(threading.main_thread().ident or 0, number)
