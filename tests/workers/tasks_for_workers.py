"""Tasks in a module that a worker imports quickly."""

import logging
import os

from ncdb.errors import NcdbError


def with_pid(number):
    print("Printing does no harm.", flush=True)
    return number, os.getpid()


def noisy(number):
    logging.getLogger("ncdb.test").info("100%% of %d", number)
    if number >= 2:
        raise NcdbError(f"{number} is bad")
    return number


def fatal_elsewhere(client, number):
    if number % 3 == 1 and os.getpid() != client:
        os._exit(1)
    return number
