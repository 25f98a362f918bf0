"""Finding a model's folder from a path, an archive, a URL or a Hugging Face name."""

import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from ontotail.checksums import cache_folder, sha256
from ontotail.errors import InputError, OntotailError

_HUB_NAME = re.compile(r"(?:hf:/*)?(\w[\w.-]+/[\w.-]+)")


def model_folder(name: str) -> Path:
    """OWNER/NAME is on Hugging Face, unless OWNER is a folder here or is called `results`."""
    first = name.partition("/")[0]
    if (hub := _HUB_NAME.fullmatch(name)) and not (first == "results" or Path(first).exists()):
        return _from_hub(hub[1])
    if name.startswith(("http://", "https://")):
        return _downloaded(name)
    path = Path(name).expanduser().absolute()
    return _unpacked(path, path) if path.is_file() else path


def _cache() -> Path:
    folder = cache_folder() / "models"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _from_hub(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name))
    except Exception as error:  # the hub's client has no common base for its faults
        raise InputError(name, f"is no folder, and was not downloaded: {error}") from error


def _downloaded(url: str) -> Path:
    """Each time, since what a URL serves can change."""
    import requests

    from ontotail.sources.http import get

    if urlsplit(url).username:
        raise OntotailError("a login in a URL would reach logs and reports; put it in ~/.netrc")
    with tempfile.TemporaryDirectory(dir=_cache()) as scratch:
        archive = Path(scratch, "archive")

        def keep(response: requests.Response) -> None:
            with archive.open("wb") as file:
                file.writelines(response.iter_content(1 << 20))

        get(url, keep, attempts=3)
        return _unpacked(archive, url)


def _unpacked(archive: Path, source: str | Path) -> Path:
    """Once, into a folder that is named for the archive's content."""
    if not (zipfile.is_zipfile(archive) or tarfile.is_tarfile(archive)):
        raise InputError(source, "is not a model's folder, nor a zip or tar archive of one")
    folder = _cache() / sha256(archive)
    if not folder.is_dir():
        with tempfile.TemporaryDirectory(dir=_cache()) as scratch:
            try:
                if zipfile.is_zipfile(archive):
                    shutil.unpack_archive(archive, Path(scratch, "all"), "zip")
                else:
                    shutil.unpack_archive(archive, Path(scratch, "all"), "tar", filter="data")
            except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise InputError(source, f"cannot be unpacked ({error})") from error
            found = list(Path(scratch).rglob("model.json"))
            if len(found) != 1:
                raise InputError(source, f"holds {len(found)} models, and not one")
            with suppress(OSError):  # another process has just put the same files there
                found[0].parent.rename(folder)
    return folder
