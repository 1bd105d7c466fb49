"""Times how soon `fervor lsp` follows edits of a file, beside a cold build of that file."""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any


class Session:
    def __init__(self, command: list[str], file: Path) -> None:
        self.server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.document = {"uri": file.resolve().as_uri(), "version": 0}
        self.exchange("initialize", {"capabilities": {}}, id=0)

    def exchange(self, method: str, params: dict[str, Any], **more: int) -> tuple[float, Any]:
        """Sends a message, and returns the seconds until the next one comes, and that message."""
        assert self.server.stdin and self.server.stdout
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        start = time.perf_counter()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()
        length = int(self.server.stdout.readline().split()[1])
        self.server.stdout.readline()
        answer = json.loads(self.server.stdout.read(length))
        return time.perf_counter() - start, answer

    def edit(self, text: str, unknown: str) -> float:
        change = {"textDocument": self.document, "contentChanges": [{"text": text}]}
        seconds, answer = self.exchange("textDocument/didChange", change)
        assert any(unknown in each["message"] for each in answer["params"]["diagnostics"]), answer
        return seconds


def time_build(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        subprocess.run([*command, "-o", f"{folder}/program"], check=True)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fervor")
    parser.add_argument("file", type=Path, help="a program that is indented by four spaces")
    parser.add_argument("-I", action="append", default=[], dest="folders")
    options = parser.parse_args()
    flags = [f"-I{folder}" for folder in options.folders]
    text = options.file.read_text()
    build = [options.fervor, "build", "--no-cache", "--disable-warnings", *flags, str(options.file)]
    cold = min(time_build(build) for _ in range(3))

    session = Session([options.fervor, "lsp", *flags], options.file)
    item = {**session.document, "languageId": "mojo", "text": text}
    opening, _ = session.exchange("textDocument/didOpen", {"textDocument": item})
    places = [found.start() for found in re.finditer(r"^    var \w+ = ", text, re.M)]
    places = places[:: max(len(places) // 20, 1)]
    in_body = [session.edit(f"{text[:at]}    lost_{at}()\n{text[at:]}", "lost") for at in places]
    added = [session.edit(f"{text}\ndef new_{at}():\n    lost()\n", "lost") for at in places]
    imported = [session.edit(f"import lost_{at}\n{text}", "lost") for at in places[:3]]
    session.server.kill()

    print(f"{text.count(chr(10))} lines; a cold build takes {cold * 1000:.0f} ms")
    print("| Diagnostics after | Median, ms | Slowest, ms | Median / build |\n|---|---:|---:|---:|")
    for name, times in [
        ("opening the file", [opening]),
        ("an edit in a function", in_body),
        ("a new function", added),
        ("an edit of the imports", imported),
    ]:
        median = statistics.median(times)
        print(f"| {name} | {median * 1000:.1f} | {max(times) * 1000:.1f} | {median / cold:.3f} |")


if __name__ == "__main__":
    main()
