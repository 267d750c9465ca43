"""A boiler's shutdown logic, as a program to test against specs/boiler.ceg.

The requirement: the boiler must be shut down when it holds less than 20,000 lb or more than 120,000 lb of water.
It may go on with a failed pump or a failed pump monitor, but only for as long as the steam meter works.

    python3 boiler.py 19999 0 0 0    # level, then 1 or 0 for a failed pump, monitor and steam meter
    python3 boiler.py                # a JSON object of inputs on each line of standard input
"""

import json
import sys

LOW_MARK = 20_000
HIGH_MARK = 120_000


def level_is_safe(level: int) -> bool:
    return LOW_MARK <= level <= HIGH_MARK


def must_shut_down(level: int, pump_failed: bool, monitor_failed: bool, steam_meter_failed: bool) -> bool:
    if not level_is_safe(level):
        return True
    if pump_failed or monitor_failed:
        return steam_meter_failed
    return False


def main() -> None:
    if len(sys.argv) > 1:
        level, pump, monitor, meter = (int(argument) for argument in sys.argv[1:])
        print(f"shutdown={must_shut_down(level, bool(pump), bool(monitor), bool(meter))}")
        return
    for line in sys.stdin:
        print(json.dumps({"shutdown": must_shut_down(**json.loads(line))}), flush=True)


if __name__ == "__main__":
    main()
