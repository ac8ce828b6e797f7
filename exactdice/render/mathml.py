"""LaTeX as MathML, which browsers set with no script."""

import re


def mathml(latex: str, display: str = "inline") -> str:
    from latex2mathml.converter import convert

    # The converter knows neither the extra space between rows, nor the breaks that keep signs apart in TeX.
    plain = latex.replace("\\\\[2ex]", "\\\\").replace("\\allowbreak{}", "")
    marked: str = convert(plain, display=display)
    # It leaves the contents of \\text as they are, and those may be a user's.
    return re.sub(r"<mtext>(.*?)</mtext>", lambda match: f"<mtext>{_as_text(match[1])}</mtext>", marked)


def _as_text(latex: str) -> str:
    unmarked = re.sub(r"\\([&%#_])|\{\}|\$", r"\1", latex)
    return re.sub(r"&(?!#x[0-9A-F]+;)", "&amp;", unmarked).replace("<", "&lt;").replace(">", "&gt;")
