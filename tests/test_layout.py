"""No file of the package imports itself by way of others, even inside a function or for its types."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_there_is_no_circle_of_files():
    paths = [path for path in (ROOT / "exactdice").rglob("*.py") if path.name != "__init__.py"]
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in paths}
    imports = {name: modules.keys() & imported_by(path) for name, path in modules.items()}
    assert len(list(TopologicalSorter(imports).static_order())) == len(modules) > 100
