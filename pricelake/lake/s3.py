"""An S3 store: how long it is waited for, and the error when it fails."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
from pyarrow import fs

from pricelake.core.errors import PricelakeError, StorageError

RETRIES = 11
"""The client's waits double from 50 ms, so that these span 51 seconds."""
QUICK_RETRIES = 2
TIMEOUT_SECONDS = 5
"""For a connection, and for a transfer that stands still."""
GIVEN_UP_SECONDS = 2.0
"""Calls fail at once for so long after one has, or cleaning up would wait all over again."""
CHECKSUM_VARIABLES = ("AWS_REQUEST_CHECKSUM_CALCULATION", "AWS_RESPONSE_CHECKSUM_VALIDATION")
"""Many stores reject the checksums that AWS's clients add unasked. Arrow has no option for them."""
_CLIENT_ERROR = re.compile("AWS Error(.+)|IOError: (Path does not exist.+)")
_ADVICE = {
    "NO_SUCH_BUCKET": "Make the bucket, or correct the lake's URL.",
    "ACCESS|SIGNATURE|TOKEN|Token|status 40[013]": (
        "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and that they may use this bucket."
    ),
    "": "Check the lake's URL, or run it again when the store is back.",
}


class Store:
    def __init__(self, url: str, patient: bool) -> None:
        for variable in CHECKSUM_VARIABLES:
            os.environ.setdefault(variable, "when_required")
        try:
            plain, self.root = fs.FileSystem.from_uri(url)
        except (pa.ArrowException, OSError) as error:
            # The URL should hold no key, but it might.
            cause = str(error).replace(url, "it")
            raise PricelakeError(f"Cannot use the lake's URL: {cause}") from None
        self.fs, self.name = plain, self.root
        self._failure, self._failed_at = "", 0.0
        if isinstance(plain, fs.S3FileSystem):
            options = plain.__reduce__()[1][0]  # A URL cannot give the ones below.
            retries = RETRIES if patient else QUICK_RETRIES
            options["retry_strategy"] = fs.AwsDefaultS3RetryStrategy(retries)
            options["connect_timeout"] = options["request_timeout"] = TIMEOUT_SECONDS
            options["allow_delayed_open"] = True  # A small object is then one request.
            self.fs = fs.S3FileSystem(**options)
            self.name = f"s3://{self.root} at {options['endpoint_override'] or 'AWS'}"

    @contextmanager
    def errors(self) -> Iterator[None]:
        if self._failure and time.monotonic() - self._failed_at < GIVEN_UP_SECONDS:
            raise StorageError(self._failure)
        try:
            yield
        except Exception as error:  # DuckDB passes the client's message on in errors of its own.
            if isinstance(error, StorageError) or not (found := _CLIENT_ERROR.search(str(error))):
                raise
            raise self.failed(found[1] or found[2]) from error

    def failed(self, cause: str) -> StorageError:
        advice = next(words for sign, words in _ADVICE.items() if re.search(sign, cause))
        self._failure = f"The lake's store, {self.name}, failed: {cause.strip(' .')}. {advice}"
        self._failed_at = time.monotonic()
        return StorageError(self._failure)
