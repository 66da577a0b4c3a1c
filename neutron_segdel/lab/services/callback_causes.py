"""Have Neutron log where a callback has failed.

neutron-lib catches a callback's error, and raises one that has only its text.
This module, which the servers import, makes the first the cause of the second.
"""

from neutron_segdel.lab import places
from neutron_segdel.lab import runtime

MODULE = 'callback_causes'
TEXT = """\
from neutron_lib import exceptions
from neutron_lib.callbacks.exceptions import CallbackFailure

def init(self, errors, stock=CallbackFailure.__init__):
    stock(self, errors)
    # Neutron's own errors are refusals, which need no traceback.
    self.__cause__ = next((
        error for error in self.inner_exceptions
        if isinstance(error, Exception)
        and not isinstance(error, exceptions.NeutronException)), None)

CallbackFailure.__init__ = init
"""


def install(lab: runtime.Lab) -> None:
    lab.write(f'{places.PYTHON_HOOKS.name}/{MODULE}.py', TEXT)
