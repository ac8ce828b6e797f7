"""Bytes become the text that was saved, or are refused."""

import pytest

from exactdice.decoding import decoded
from exactdice.errors import DiceError

WESTERN = ["d8", "é", "½", "3×d6", "±1", "d20 – 2", "d6 ÷ 2", "néfaste", "Stärke = 3", "“a”", "€5", "a…", "1\xa0000"]
SIGNS = ["−", "≥", "✓", "d20 + −2", "2d6 ≥ 7", "m,p\r\n−1,0.4\r\n", "néfaste ≤ 3 ✓", "🎲", "骰子 d6", "кость = d6"]
LIKE_OTHER_ENCODINGS = [
    "a+AGE-b",
    "~{ d6 ~}",
    '<meta charset="windows-1252"> d20 + −2',
    '<meta charset="koi8-r"> d20 + −2',
    "# coding: cp1252\nd20 + −2",
]
UNICODE = [("", "utf-8"), *[("\ufeff", codec) for codec in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")]]


@pytest.mark.parametrize(("mark", "codec"), UNICODE)
def test_short_texts_with_signs(mark, codec):
    for text in ["", *WESTERN, *SIGNS, *LIKE_OTHER_ENCODINGS]:
        assert decoded((mark + text).encode(codec), "it") == text


def test_short_texts_in_windows_1252():
    for text in [*WESTERN, '<meta charset="utf-8"> néfaste']:
        assert decoded(text.encode("cp1252"), "it") == text


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_mark(codec):
    for text in ["d20 + −2", "2d6 ≥ 7", "m,p\r\n−1,0.4\r\n", "néfaste ≤ 3 ✓"]:
        assert decoded(text.encode(codec), "it") == text


@pytest.mark.parametrize(("codec", "end"), [("utf-8", "d20 + −2"), ("cp1252", "d20 – 2")])
def test_the_only_sign_is_far_down(codec, end):
    text = "# a remark\n" * 30_000 + end
    assert decoded(text.encode(codec), "it") == text


@pytest.mark.parametrize(("mark", "codec"), [*UNICODE, ("", "utf-16-le"), ("", "utf-16-be"), ("", "cp1252")])
def test_the_text_gives_the_same_bytes_again(mark, codec):
    data = f"{mark}Un présage\r\nnéfaste\rà 3×d6 – “½”\n\n".encode(codec)
    assert (mark + decoded(data, "it")).encode(codec) == data


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        bytes(range(256)),
        b"d6 + 1\n" * 100 + b"\0",
        "d20 + 2".encode("utf-16")[:-1],
        b"d6 \x81\x8d\x8f + 1",
    ],
)
def test_what_is_no_text_is_refused(data):
    with pytest.raises(DiceError, match="it is not text"):
        decoded(data, "it")
