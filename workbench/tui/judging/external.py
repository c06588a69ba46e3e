"""Editing in the user's own editor, which may know right-to-left text or an input method."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from mtcore.base.errors import UserError


def edit_outside(text: str) -> str:
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "post-edit.txt")
        path.write_bytes(f"{text}\n".encode())
        try:
            subprocess.run([*shlex.split(command), path], check=True)
            return path.read_bytes().decode().removesuffix("\n")
        except UnicodeDecodeError:
            raise UserError(f"'{command}' did not save UTF-8, so the post-edit is as it was") from None
        except subprocess.CalledProcessError:
            raise UserError(f"'{command}' ended with an error, so the post-edit is as it was") from None
        except (OSError, ValueError):
            raise UserError(f"'{command}' cannot be run; set $EDITOR to your editor") from None
