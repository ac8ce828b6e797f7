"""A formula as text to paste into a program: Python, JavaScript, the Wolfram Language or a spreadsheet."""
