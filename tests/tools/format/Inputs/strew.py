"""Copies a seeded sample of the Mojo sources, with comments and line breaks put in brackets.

Usage: strew.py ROOT FOLDER [SEED]
"""

import random
import re
import sys
from pathlib import Path

PIECE = re.compile(r'""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|`.*?`|#[^\n]*|.', re.S)
ADDITIONS = ["\n", "  # after\n", "\n# alone\n", "\n\n  "]


def strew(text: str, chance: random.Random) -> str:
    pieces, depth = [], 0
    for piece in PIECE.findall(text):
        if piece in ")]}" and chance.random() < 0.03:
            pieces.append(chance.choice(ADDITIONS))
        depth += (piece in "([{") - (piece in ")]}")
        pieces.append(piece)
        if depth > 0 and piece in "([{, " and chance.random() < 0.03:
            pieces.append(chance.choice(ADDITIONS))
    return "".join(pieces)


def main() -> None:
    root, folder = map(Path, sys.argv[1:3])
    chance = random.Random(int(sys.argv[3]) if len(sys.argv) > 3 else 1)
    folder.mkdir(parents=True)
    sources = [path for part in ("stdlib", "kernels") for path in (root / part).rglob("*.mojo")]
    for number, path in enumerate(chance.sample(sorted(sources), 150)):
        text = path.read_text()
        # A t-string's quotes can nest, which the pattern above does not follow.
        strewn = text if re.search(r"\bt[\"']", text) else strew(text, chance)
        (folder / f"{number}_{path.name}").write_text(strewn)


if __name__ == "__main__":
    main()
