"""From the bytes of a user's file to its text."""

from exactdice import limits
from exactdice.errors import DiceError

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def bytes_of(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(int(limits.FILE_BYTES * limits.factor()) + 1)
    except OSError as error:
        raise DiceError(f"`{path}` cannot be read: {error.strerror}") from None
    limits.check(len(data), limits.FILE_BYTES, "bytes in a file")
    return data


def decoded(data: bytes, what: str) -> str:
    """The text, without a byte-order mark and with its line ends as they are."""
    import chardet

    # All of the bytes count, since the only sign beyond ASCII may be the last one.
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    refusal = DiceError(f"{what} is not text in UTF-8, UTF-16 or Windows-1252")
    if encoding is None:
        raise refusal
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise refusal from None
    if "\0" in text:
        raise refusal
    return text
