"""Sets up .venv if needed, then opens the studio, runs the tests (`test`) or runs `critic ARGS…`."""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed"
SIDE_BY_SIDE = ["-n", "2", "--dist", "loadfile"]  # For the whole suite. Each process may hold the judge's models.


def set_up() -> None:
    """Installs only when the list of dependencies has changed or the folder has moved."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt", "constraints.txt"))
    wanted = hashlib.sha256(lists + os.fsencode(ROOT)).hexdigest()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == wanted:
        return
    print(f"Setting up {VENV}. This happens once, and PyTorch can be a download of 3 GB.", file=sys.stderr)
    try:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        subprocess.run(
            [PYTHON, "-m", "pip", "install", "-r", "requirements.txt"], cwd=ROOT, stdout=sys.stderr, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        print("The set-up failed for the reason above. Put that right and start again.", file=sys.stderr)
        sys.exit(2)
    STAMP.write_text(wanted)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is run by whatever Python the user has.
        print(f"Style Critic needs Python 3.11 or newer, and this is {sys.version.split()[0]}.", file=sys.stderr)
        return 2
    set_up()
    command = [str(PYTHON), "-P", "-m", "critic", *arguments]
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", *(arguments[1:] or SIDE_BY_SIDE)]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the program too, which stops in good order.
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
