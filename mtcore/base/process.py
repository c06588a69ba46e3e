"""A program as a process of its own: its streams, and an end on ctrl+c whatever it is doing."""

import gc
import io
import os
import signal
import sys
import time
from importlib import import_module
from threading import Thread, Timer
from typing import NoReturn

INTERRUPTED = 128 + signal.SIGINT
_GRACE_SECONDS = 3.0


def launch(module: str) -> None:
    """Run the module's `main`. It is imported only here, so that ctrl+c is quiet from the start."""
    interrupt = _Interrupt()
    try:
        interrupt.listen()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # As in all our files, whatever the locale.
        import_module(module).main()
    except BaseException:
        # Compiled libraries turn an interrupt into errors of their own.
        if not interrupt.has_come:
            raise
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # Or the exit would walk every object of spaCy, Numba and PyTorch.


class _Interrupt:
    """The first ctrl+c unwinds the program, which tidies up. A second would only cut that short."""

    has_come = _is_unwinding = False

    def listen(self) -> None:
        if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # As in a script's background job.
            return
        signal.signal(signal.SIGINT, self._unwind)
        sys.unraisablehook = self._retry
        arrivals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        Thread(target=_end_after_grace, args=[arrivals], daemon=True).start()

    def _unwind(self, *_signal: object) -> None:
        if not self._is_unwinding:
            self.has_come = self._is_unwinding = True
            raise KeyboardInterrupt

    def _retry(self, lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception in a finaliser or in a callback, such as those of Numba's compiler."""
        if isinstance(lost.exc_value, KeyboardInterrupt):
            Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
            self._is_unwinding = False
        elif not self.has_come:
            sys.__unraisablehook__(lost)


def _end_after_grace(arrivals: int) -> NoReturn:
    """Python cannot interrupt a kernel. Files appear by renaming, so it is safe not to wait for one."""
    while os.read(arrivals, 1)[0] != signal.SIGINT:
        pass
    time.sleep(_GRACE_SECONDS)
    os._exit(INTERRUPTED)
