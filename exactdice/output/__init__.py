"""Exact results as text, Markdown, HTML, LaTeX, CSV, JSON and pictures."""
