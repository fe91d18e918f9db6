"""The ``eckart`` command, as ``pip`` installs it; also ``python -m eckart``."""

import signal
import sys

from eckart import _native


def main() -> int:
    # Python's own handler only sets a flag, which Rust would not look at until the command ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(["eckart", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
