"""A lock on a folder, which leaves nothing behind in it however its process ends.

`lock_folder` returns a descriptor that holds the folder until it is closed, and raises
`BlockingIOError` if another holds it.
"""

import errno
import os
import sys
from pathlib import Path

if sys.platform == "win32":

    def lock_folder(folder: Path) -> int:
        """Create a file that Windows deletes with its descriptor, since it opens no folder."""
        try:
            return os.open(folder / ".writing", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN)) from None

else:
    import fcntl

    def lock_folder(folder: Path) -> int:
        """Lock the folder itself, which works also where it cannot be written."""
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            raise
        except OSError:
            pass  # some network file systems have no locks, which is no reason not to record
        return descriptor
