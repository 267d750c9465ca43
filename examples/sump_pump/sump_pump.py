"""A sump pump's controller, as a program to test against specs/sump_pump.ceg, whose requirements it follows.

It reads a JSON object of inputs on each line, one line a cycle, and answers each with a line.
"""

import json
import sys
from collections import deque

HIGH_WATER = 80.0
LOW_WATER = 20.0
MIN_OFF_CYCLES = 50
MAX_PRESSURE = 6.5


class PressureGuard:
    """Latches an overpressure until the operator acknowledges it."""

    def __init__(self) -> None:
        self.readings: deque[float] = deque([0.0] * 3, maxlen=3)
        self.button_was_down = False
        self.tripped = False

    def update(self, pressure: float, button_down: bool) -> None:
        if button_down and not self.button_was_down:
            self.tripped = False
        self.button_was_down = button_down
        self.readings.append(pressure)
        if min(self.readings) > MAX_PRESSURE:
            self.tripped = True


class Motor:
    """Refuses to start again too soon."""

    def __init__(self) -> None:
        self.on = False
        self.off_since = 0

    def start(self, now: int) -> None:
        if now - self.off_since >= MIN_OFF_CYCLES:
            self.on = True

    def stop(self, now: int) -> None:
        if self.on:
            self.on = False
            self.off_since = now


def main() -> None:
    guard, motor = PressureGuard(), Motor()
    for cycle, line in enumerate(sys.stdin):
        inputs = json.loads(line)
        level = inputs["level"]
        guard.update(inputs["pressure"], inputs["reset"])
        if guard.tripped or level <= LOW_WATER:
            motor.stop(cycle)
        elif level >= HIGH_WATER:
            motor.start(cycle)
        print(json.dumps({"pump_on": motor.on, "fault": guard.tripped}), flush=True)


if __name__ == "__main__":
    main()
