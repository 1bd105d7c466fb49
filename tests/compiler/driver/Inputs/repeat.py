"""Copies its input, with each `<<N|TEXT>>` replaced by N copies of TEXT, in which `@` counts."""

import re
import sys


def expand(match: re.Match[str]) -> str:
    return "".join(match[2].replace("@", str(index)) for index in range(int(match[1])))


sys.stdout.write(re.sub(r"<<(\d+)\|(.*?)>>", expand, sys.stdin.read(), flags=re.DOTALL))
