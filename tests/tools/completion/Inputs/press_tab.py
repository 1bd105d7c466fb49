"""Types each line into real shells, presses Tab, and prints the words that `fervor` would get.

Usage: press_tab.py LINE...
"""

import os
import pty
import re
import select
import shutil
import sys

START = {
    "bash": (["bash", "--norc"], 'eval "$(fervor completion bash)"'),
    "zsh": (["zsh", "-f"], 'autoload compinit; compinit -u -D; eval "$(fervor completion zsh)"'),
    "fish": (["fish", "--no-config", "--private"], "fervor completion fish | source"),
}
HOME_KEY = "\x01"
SECONDS = 60


def complete(shell: str, lines: list[str]) -> list[str]:
    command, setup = START[shell]
    child, terminal = pty.fork()
    if child == 0:
        settings = {"TERM": "xterm", "HOME": os.getcwd(), "INPUTRC": os.devnull}
        os.execvpe(command[0], command, os.environ | settings)
    answers = []
    for line in [setup + "; echo GOT''=ready", *lines]:
        keys = line if line.startswith(setup) else f"{line}\t{HOME_KEY}echo GOT''="
        os.write(terminal, f"{keys}\r".encode())
        seen = ""
        while not (found := re.search(r"GOT=(.*)\r\n", seen)):
            if not select.select([terminal], [], [], SECONDS)[0]:
                sys.exit(f"no answer to {line!r}: {seen!r}")
            seen += os.read(terminal, 4096).decode(errors="replace")
        answers.append(found[1].rstrip("/"))
    os.close(terminal)
    os.waitpid(child, 0)
    return answers[1:]


def main() -> None:
    answers = complete("bash", sys.argv[1:])
    print(*answers, sep="\n")
    for shell in ("zsh", "fish"):
        if shutil.which(shell) and (others := complete(shell, sys.argv[1:])) != answers:
            sys.exit(f"{shell} gave {others}")


if __name__ == "__main__":
    main()
