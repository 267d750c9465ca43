"""Says whether a file holds a text: a program to judge by search.ceg.

    python3 search.py @fruit.txt plum

An argument that starts with `@` names the file. The two may stand in either order.
"""

import sys
from pathlib import Path


def search(arguments: list[str]) -> str:
    if len(arguments) > 2:
        return "search: too many arguments"
    files = [argument[1:] for argument in arguments if argument.startswith("@")]
    texts = [argument for argument in arguments if not argument.startswith("@")]
    if not files or not texts:
        return "search: too few arguments"
    try:
        content = Path(files[0]).read_text(encoding="utf-8")
    except OSError:
        return f"search: cannot open {files[0]}"
    return f"{texts[0]} is in {files[0]}" if texts[0] in content else f"{texts[0]} is not in {files[0]}"


if __name__ == "__main__":
    print(search(sys.argv[1:]))
