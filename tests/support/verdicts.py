"""Running `verify` on a file, and reading its report."""

import json
from pathlib import Path


def report_on_file(run, question, content, *options):
    """The report as JSON, or else the error."""
    Path("figures").write_bytes(content.encode() if isinstance(content, str) else content)
    done = run("verify", question, "figures", "--format", "json", *options)
    return done.err if done.status > 1 else json.loads(done.out)


def verdicts(report):
    assert isinstance(report, dict), report
    return [row["ok"] for row in report["rows"]]
