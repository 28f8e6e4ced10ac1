"""Runs the examples of manual pages as a reader would, on a terminal. See scripts/check-docs.

A fenced block after a line that ends in "`NAME`:" is a file. It is saved, or if it is there already, it must be equal.
In a `console` block, a line that starts with "$ " is a command, and the lines after it are its output.
A comment "<!-- expect: REGEX -->" right after such a block says what its output must hold, such as the winner.
"""

import fcntl
import os
import pty
import re
import struct
import subprocess
import sys
import tempfile
import termios
from contextlib import suppress
from pathlib import Path

BLOCK = re.compile(
    r"(?:`(?P<name>[\w./-]+)`:\n\n)?```(?P<language>\w*)\n(?P<text>.*?)^```\n(?:<!-- expect: (?P<expected>.*?) -->)?",
    re.DOTALL | re.MULTILINE,
)
COLUMNS = 116


class Shell:
    """Runs command lines one after another, and keeps their working directory."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / "work"
        self.folder.mkdir()
        (home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n"
        )

    def run(self, command: str) -> str:
        reader, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, COLUMNS, 0, 0))
        settings = {
            "TERM": "xterm",
            "NO_COLOR": "",
            "GIT_PAGER": "cat",
            "HOME": self.home,
            "TUNEDB_LOCK_DIR": self.home,
        }
        process = subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", f"{{ {command}\n}} && pwd >~/folder"],
            cwd=self.folder,
            env=os.environ | {name: str(value) for name, value in settings.items()},
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=terminal,
        )
        os.close(terminal)
        printed = b""
        with suppress(OSError):  # A terminal that nobody has open any more reads as an error.
            while part := os.read(reader, 65536):
                printed += part
        os.close(reader)
        # A carriage return starts the line again, as for the progress line.
        lines = [line.split("\r")[-1] for line in printed.decode().split("\r\n")]
        text = re.sub(r"\x1b\[[0-9;]*[mK]", "", "\n".join(lines)).replace(str(self.home), "~")
        if process.wait() != 0:
            sys.exit(f"$ {command}\n{text}\nIt ended with {process.returncode}.")
        self.folder = Path((self.home / "folder").read_text().strip())
        return text


def landmarks(output: str) -> set[str]:
    """The parts of an output that no timing changes: the first word of each heading, and the macros."""
    return set(re.findall(r"^(?:## [A-Za-z]+|#define \w+)", output, re.MULTILINE))


def run_block(shell: Shell, block: re.Match[str], updates: bool) -> str:
    if block["name"] and block["language"] != "console":
        path = shell.folder / block["name"]
        if path.exists() and path.read_text() != block["text"]:
            sys.exit(f"The page shows {block['name']} differently from the example.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block["text"])
    if block["language"] != "console":
        return block[0]
    session = ""
    for step in re.split(r"^\$ ", block["text"], flags=re.MULTILINE)[1:]:
        command, _, recorded = step.partition("\n")
        printed = shell.run(command)
        if not updates and (not landmarks(recorded) <= landmarks(printed) or (recorded and not printed)):
            sys.exit(f"$ {command}\n{printed}\nThe page shows other output:\n{recorded}")
        session += f"$ {command}\n{printed}"
    if " wins " in session and not block["expected"]:
        sys.exit(f"{session}\nThis names a winner, so the page must say which to expect.")
    if not re.search(block["expected"] or "", session, re.DOTALL):
        sys.exit(f"{session}\nThis does not match {block['expected']}")
    return block[0].replace(block["text"], session)


def run_page(page: Path, updates: bool) -> None:
    text = page.read_text()
    if "```console" not in text:
        sys.exit(f"{page} has no example.")
    with tempfile.TemporaryDirectory() as home:
        shell = Shell(Path(home))
        text = BLOCK.sub(lambda block: run_block(shell, block, updates), text)
    if updates:
        page.write_text(text)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        if argument != "--update":
            run_page(Path(argument), "--update" in sys.argv)
