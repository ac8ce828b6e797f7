"""From the bytes of a user's file to its text."""

from exactdice import limits
from exactdice.errors import DiceError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def bytes_of(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(int(limits.FILE_BYTES * limits.factor()) + 1)
    except OSError as error:
        raise DiceError(f"`{path}` cannot be read: {error.strerror}") from None
    limits.check(len(data), limits.FILE_BYTES, "bytes in a file")
    return data


def decoded(data: bytes, what: str) -> str:
    from charset_normalizer import from_bytes

    # Notation and figures are far from prose, so no text is too odd to count as text.
    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if found is None or "\0" in str(found):
        raise DiceError(f"{what} is not text in UTF-8, UTF-16 or Windows-1252")
    return str(found)
