"""Requests that are tried again when a server throttles, fails or hangs up."""

import logging
import tarfile
import zlib
from collections.abc import Callable
from typing import TypeVar

import requests
import tenacity
import urllib3

from ontotail.errors import InputError, OntotailError

T = TypeVar("T")

_USER_AGENT = "ontotail (a Snakemake workflow for ontology label prediction)"
_TIMEOUT_SECONDS = 120
_log = logging.getLogger(__name__)


class BrokenDownload(OntotailError):
    """A failure that is worth trying again."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


_PASSING = (
    BrokenDownload,
    requests.RequestException,
    urllib3.exceptions.HTTPError,
    tarfile.TarError,
    zlib.error,
    EOFError,
)


def get(url: str, consume: Callable[[requests.Response], T], attempts: int) -> T:
    """`consume(response)`, from the start again if the request or the body breaks."""

    def once() -> T:
        headers = {"User-Agent": _USER_AGENT, "Accept-Encoding": "identity"}
        with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            _check_status(response)
            return consume(response)

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(_PASSING),
        stop=tenacity.stop_after_attempt(attempts),
        wait=_pause,
        before_sleep=tenacity.before_sleep_log(_log, logging.WARNING),
        reraise=True,
    )
    try:
        return retrying(once)
    except _PASSING as error:
        raise InputError(url, f"not downloaded in {attempts} attempts: {error}") from error


def _check_status(response: requests.Response) -> None:
    status = f"the server answered {response.status_code} {response.reason}"
    if response.status_code in (408, 429) or response.status_code >= 500:
        raise BrokenDownload(status, urllib3.Retry().get_retry_after(response.raw))
    if response.status_code != 200:
        explains = "json" in response.headers.get("Content-Type", "")
        raise InputError(response.url, f"{status}: {response.text[:500]}" if explains else status)


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if isinstance(error, BrokenDownload) and error.retry_after is not None:
        return min(error.retry_after, 600)
    return tenacity.wait_exponential(max=60)(state)
