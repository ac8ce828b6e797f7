"""The page as a folder for any static host. Its engine runs in the browser, on Pyodide."""

import json
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from html import escape
from importlib import metadata
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from exactdice.errors import DiceError
from exactdice.web.site import TitledRules, page_files

PYODIDE_VERSION = "314.0.8"
_PYODIDE_ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE_VERSION}/full/"
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
_ABI = "2026_0"  # Of that version. A compiled package must be built for it.
# Packages in plain Python are copied from this installation. Compiled ones come with Pyodide.
_COPIED = {"sympy": "SymPy", "mpmath": "mpmath", "latex2mathml": "latex2mathml", "chardet": "chardet"}
_COMPILED = {"gmpy2": "gmpy2", "numpy": "NumPy", "scipy": "SciPy"}
_ALSO_NEEDED = {"sympy": ["mpmath"], "scipy": ["numpy"]}
_UNUSED_FOLDERS = {"tests", "benchmarks", "__pycache__", ".."}
_OURS_UNUSED = {"cli", "verification", "page", "gallery", "__pycache__"}


class Site(NamedTuple):
    files: dict[str, bytes]
    absent: list[str]  # The titles of the compiled packages that it must do without.


def _archive(members: Iterable[tuple[str, Path]]) -> bytes:
    """With no dates in it, so that the same files give the same bytes."""
    data = BytesIO()
    with ZipFile(data, "w") as archive:
        for name, path in sorted(members):
            archive.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED)
    return data.getvalue()


def _our_modules() -> Iterator[tuple[str, Path]]:
    package = Path(__file__).parent.parent
    for path in package.rglob("*.py"):
        relative = path.relative_to(package.parent)
        if _OURS_UNUSED.isdisjoint(relative.parts):
            yield relative.as_posix(), path


def _installed(name: str) -> Iterator[tuple[str, Path]]:
    """The files of a package, with its licence and without what was compiled for this machine."""
    for file in metadata.files(name) or ():
        is_local = file.suffix in (".so", ".pyd", ".pyc") or file.name in ("RECORD", "direct_url.json")
        if not is_local and _UNUSED_FOLDERS.isdisjoint(file.parts):
            yield file.as_posix(), Path(file.locate())


def _runtime_files(folder: Path) -> dict[str, bytes]:
    """Pyodide, and the last wheel of each compiled package that lies beside it."""
    if missing := [name for name in _PYODIDE_FILES if not (folder / name).is_file()]:
        raise DiceError(f"`{folder}` has no {missing[0]}; give the folder of Pyodide {PYODIDE_VERSION}")
    wheels = [path for name in _COMPILED for path in sorted(folder.glob(f"{name}-*_{_ABI}_wasm32.whl"))[-1:]]
    files = {path.name: path.read_bytes() for path in [*[folder / name for name in _PYODIDE_FILES], *wheels]}
    if f"_{_ABI}_wasm32".encode() not in files["pyodide-lock.json"]:
        raise DiceError(f"`{folder}` holds another version of Pyodide; the page needs {PYODIDE_VERSION}")
    return {f"runtime/{name}": data for name, data in files.items()}


def _address_of(name: str, files: Mapping[str, bytes]) -> str:
    """A browser that has kept an older file then fetches the new one."""
    return f"{name}?{sha256(files[name]).hexdigest()[:12]}"


def site_of(calculator: TitledRules | None, runtime: Path | None) -> Site:
    files = _runtime_files(runtime) if runtime else {}
    files["packages/exactdice.zip"] = _archive(_our_modules())
    packages: dict[str, dict[str, object]] = {}
    for name, title in _COPIED.items():
        files[f"packages/{name}.zip"] = _archive(_installed(name))
        packages[name] = {"title": title, "archive": _address_of(f"packages/{name}.zip", files)}
    for name, title in _COMPILED.items():
        if not runtime:
            packages[name] = {"title": title}
        for wheel in [file for file in files if file.startswith(f"runtime/{name}-")]:
            packages[name] = {"title": title, "wheel": wheel}
    for name in _ALSO_NEEDED.keys() & packages:
        packages[name]["needs"] = [other for other in _ALSO_NEEDED[name] if other in packages]
    absent = {name: title for name, title in _COMPILED.items() if name not in packages}
    engine = {
        "runtime": "runtime/" if runtime else _PYODIDE_ADDRESS,
        "archive": _address_of("packages/exactdice.zip", files),
        "packages": packages,
        "absent": {name: title for name, title in absent.items() if name != "gmpy2"},
    }
    files |= page_files(engine=engine, calculator=calculator and calculator._asdict())
    if calculator:
        title = f"<title>{escape(calculator.title)}</title>"
        files["index.html"] = files["index.html"].replace(b"<title>exactdice</title>", title.encode())
    return Site(files, list(absent.values()))


def _was_published(folder: Path) -> bool:
    try:
        return "archive" in json.loads((folder / "site.json").read_bytes())["engine"]
    except (OSError, ValueError, LookupError, TypeError):
        return False


def write(site: Site, folder: Path) -> None:
    """It replaces the files of an earlier site, and no others."""
    taken = [name for name in site.files if (folder / name).exists()]
    if taken and not _was_published(folder):
        raise DiceError(f"`{folder / taken[0]}` exists, and is no part of a published page; name another folder")
    try:
        # site.json comes first, so that a folder which is left half written can be published to again.
        for name in sorted(site.files, key=lambda name: name != "site.json"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(site.files[name])
    except OSError as error:
        raise DiceError(f"`{error.filename}` cannot be written: {error.strerror}") from None
