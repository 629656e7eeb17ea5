"""`pricelake up`: Airflow on SQLite, on loopback, until it is stopped."""

import math
import sys
from contextlib import suppress

from pricelake.demo.sites import reopened_shops
from pricelake.lake.home import Home
from pricelake.launcher.environment import USER, password, password_file
from pricelake.launcher.local_airflow import locked, running
from pricelake.launcher.names import PAGES_PATH


def up(home: Home, port: int) -> None:
    with suppress(KeyboardInterrupt), locked(home), reopened_shops(home):
        print("Starting Airflow...", file=sys.stderr)
        with running(home, port) as airflow:
            # Output that is not a terminal tends to end up in a log.
            secret = password(home) if sys.stdout.isatty() else f"in {password_file(home)}"
            print(
                f"Airflow is up at {airflow.url}\n"
                f"  Prices:    {airflow.url}{PAGES_PATH}/\n"
                f"  User:      {USER}\n"
                f"  Password:  {secret}\n"
                f"  Sites:     {home.sites}\n"
                f"  Logs:      {home.airflow / 'logs'}\n"
                "Ctrl-C stops it.",
                flush=True,
            )
            airflow.wait("Ctrl-C", lambda: False, math.inf)
    print("Airflow has stopped.", file=sys.stderr)
