"""Run the applier by path, before anything is installed."""

import argparse
import pathlib
import sys


def main() -> int:
    # Run as root from a user's checkout, this must leave no files there.
    sys.dont_write_bytecode = True
    sys.path[0] = str(pathlib.Path(__file__).resolve().parents[2])
    from neutron_segdel.console import errors
    from neutron_segdel.console import json_report
    from neutron_segdel.patch import command

    parser = argparse.ArgumentParser(prog='segdel patch')
    command.add_arguments(parser)
    return errors.exit_status(lambda: json_report.around(
        lambda document: command.run(parser.parse_args(
            namespace=argparse.Namespace(document=document))), sys.argv[1:]))


if __name__ == '__main__':
    sys.exit(main())
