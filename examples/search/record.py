"""Runs search.py on random arguments, and prints a JSON record of each run.

python3 record.py > right.jsonl
python3 record.py --faulty > faulty.jsonl    # without its check for too many arguments
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

EXAMPLE_DIRECTORY = Path(__file__).parent
ARGUMENTS = ["@fruit.txt", "@fruit.txt", "@absent.txt", "plum", "apple", "leek"]
ARGUMENT_COUNT_CHECK = '    if len(arguments) > 2:\n        return "search: too many arguments"\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faulty", action="store_true")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    program = (EXAMPLE_DIRECTORY / "search.py").read_text(encoding="utf-8")
    if options.faulty:
        before, after = program.split(ARGUMENT_COUNT_CHECK)
        program = before + after
    generator = random.Random(options.seed)
    for _ in range(options.runs):
        arguments = generator.choices(ARGUMENTS, k=generator.choice([0, 1, 2, 2, 2, 2, 2, 2, 3, 4]))
        command = [sys.executable, "-c", program, *arguments]
        result = subprocess.run(command, cwd=EXAMPLE_DIRECTORY, capture_output=True, text=True, check=True)
        print(json.dumps({"arguments": arguments, "message": result.stdout.strip()}))


if __name__ == "__main__":
    main()
