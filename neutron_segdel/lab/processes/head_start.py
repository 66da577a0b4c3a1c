"""Do a Python program's imports now, and run it once a file exists.

Usage: python head_start.py FILE "MODULE..." PROGRAM [ARGUMENT...]

A service's own Python runs this, so it needs only the library of 3.7.
"""

import importlib
import os
import runpy
import sys
import time


def main() -> None:
    ready_file, modules, program = sys.argv[1:4]
    del sys.argv[:3]
    sys.path[0] = os.path.dirname(program)
    # First, as it may monkey-patch. Under this name it only imports.
    runpy.run_path(program, run_name='head_start')
    for module in modules.split():
        importlib.import_module(module)
    # The lab has the deadline for this wait.
    while not os.path.exists(ready_file):
        time.sleep(0.02)
    runpy.run_path(program, run_name='__main__')


if __name__ == '__main__':
    main()
