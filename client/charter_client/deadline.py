"""A limit on the whole of a call, which a socket's timeout on each read does not give."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def within(seconds: float, call: Callable[[], T]) -> T:
    """The call's result, or `TimeoutError`. A late call runs on, and its result is dropped."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    # A daemon thread, as an executor would wait at exit for a call that hangs.
    threading.Thread(target=run, daemon=True).start()
    return future.result(seconds)
