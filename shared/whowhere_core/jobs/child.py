"""A helper process that never outlives its parent, however the parent ends.

`multiprocessing` would import the user's script again, and leaves orphans after `kill -9`.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any


class Child:
    def __init__(self, module: str) -> None:
        self.environment = dict(os.environ)
        # In its own session, Ctrl-C reaches only the parent, which then stops it in order.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        assert self.process.stdin
        assert self.process.stdout
        self._to_child, self._from_child = self.process.stdin, self.process.stdout

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def send(self, message: object) -> None:
        with suppress(OSError):  # It has died, which `alive` and `receive` tell.
            pickle.dump(message, self._to_child)
            self._to_child.flush()

    def receive(self) -> Any:
        """Raises EOFError if it dies first."""
        return pickle.load(self._from_child)

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


class Parent:
    """The child's end. It takes over standard output, so that a library's prints do no harm."""

    def __init__(self) -> None:
        self.messages: SimpleQueue[Any] = SimpleQueue()
        self._to_parent = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        Thread(target=self._listen, daemon=True).start()

    def send(self, message: object) -> None:
        pickle.dump(message, self._to_parent)
        self._to_parent.flush()

    def _listen(self) -> None:
        try:
            with os.fdopen(0, "rb") as from_parent:
                while True:
                    self.messages.put(pickle.load(from_parent))
        finally:
            os._exit(0)


def give_way(niceness: int) -> None:
    """Lower this child's priority."""
    if hasattr(os, "nice"):
        os.nice(niceness)
    # Linux may share the cores by session first, and a child has a session to itself.
    with suppress(OSError), Path("/proc/self/autogroup").open("r+") as autogroup:
        autogroup.write(str(niceness))
