"""LaTeX as MathML, which browsers set with no script."""

from exactdice.output.document import one_line, with_verbatim, without_row_gaps


def mathml(latex: str, display: str = "inline") -> str:
    from html import escape

    from latex2mathml.converter import convert

    def as_html(text: str) -> str:
        return escape(one_line(text)).replace(" ", "&#xA0;")  # MathML drops plain spaces at the ends of a text.

    marked = convert(without_row_gaps(latex), display=display)
    return with_verbatim(marked, as_html)
