"""Fetch a dataset's files, and recognise the usual ways in which that has gone wrong."""

import hashlib
import http.client
import urllib.request
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from ..._files import replacing


def fetch(mirrors: Sequence[str], path: Path, md5: str) -> None:
    """Download `path.name` from the first mirror that has it whole.

    Only a checked file gets its name.
    """
    failures = []
    path.parent.mkdir(parents=True, exist_ok=True)
    for url in (mirror + path.name for mirror in mirrors):
        try:
            with urllib.request.urlopen(url, timeout=30) as response, replacing(path) as file:
                digest = hashlib.md5(usedforsecurity=False)
                with tqdm(desc=path.name, total=response.length, unit="B", unit_scale=True) as bar:
                    while chunk := response.read(1 << 16):
                        digest.update(chunk)
                        bar.update(file.write(chunk))
                if digest.hexdigest() != md5:
                    raise OSError("the checksum does not match")
            return
        except (OSError, http.client.HTTPException) as error:
            failures.append(f"{url}: {error}")
    raise OSError("; ".join(failures))


def not_found(
    names: Sequence[str], folder: Path, source: str, cause: Exception | None
) -> RuntimeError:
    if cause:
        how = f"The download failed ({cause}). Get"
    else:
        how = "Dataset not found. Pass download=True, or get"
    return RuntimeError(f"{how} {', '.join(names)} from {source} and put that in {folder}")


def damaged(path: Path, cause: object) -> RuntimeError:
    with path.open("rb") as file:
        head = file.read(64)
    if not head or head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        if head:
            cause = "it is a web page, probably the error page of a failed download"
        else:
            cause = "it is empty"
    return RuntimeError(f"cannot read {path}: {cause}. Delete it and download it again")
