"""Run the applier by path, before anything is installed."""

import argparse
import pathlib
import sys


def main() -> int:
    # Run as root from a user's checkout, this must leave no files there.
    sys.dont_write_bytecode = True
    sys.path[0] = str(pathlib.Path(__file__).resolve().parents[2])
    from neutron_segdel.console import program
    from neutron_segdel.patch import command

    parser = argparse.ArgumentParser(prog='segdel patch')
    parser.set_defaults(run=command.run)
    command.add_arguments(parser)
    return program.run(parser.parse_args, sys.argv[1:])


if __name__ == '__main__':
    sys.exit(main())
