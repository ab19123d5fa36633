"""Making `Code` from a file or a function that a user names, with the neighbours it imports."""

import importlib.util
import inspect
import sys
from pathlib import Path
from typing import Any

from xcs.settings.declare import SettingError
from xcs.user_code import syntax
from xcs.user_code.code import Code, is_stored
from xcs.user_code.importing import MAIN, package_of
from xcs.user_code.observing import OUR_PACKAGES
from xcs.user_code.standalone import first_method, standalone, standalone_class

_MOST_BYTES = 10**6
_MOST_NEIGHBOURS = 200


def named(key: str, given: Any) -> Any:
    """Read and trust what a user names as `FILE.py:NAME`. Anything else is passed through."""
    if not isinstance(given, str):
        return given
    path, _, name = given.rpartition(":")
    if not path.endswith(".py") or not name.isidentifier():
        raise SettingError(key, f"must be a file and a name in it, as mine.py:name, not {given!r}")
    source = _read(key, path)
    return Code(name, source, given, _neighbours(key, source, Path(path).parent)).trust(path)


def as_code(key: str, given: Any) -> Code:
    """`Code` from a function or a stored dict. A stranger may have sent it, so no file is named."""
    if isinstance(given, Code):
        return given
    if is_stored(given):
        return Code.from_dict(given)
    if inspect.isfunction(function := getattr(given, "py_func", given)):
        source, file = standalone(key, function), Path(function.__code__.co_filename)
        folder = file.parent if file.is_file() else Path()  # a notebook's cell has no file
        return Code(function.__name__, source, "", _neighbours(key, source, folder)).trust()
    hint = ": give a file's name to `Learner` as a keyword" if isinstance(given, str) else ""
    raise SettingError(key, f"must be a function here, not {given!r}{hint}")


def of_class(key: str, cls: type) -> Code:
    """With its whole file, if that is a module. A script would run again, so it is cut down."""
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    if file and cls.__module__ != "__main__" and cls.__qualname__ == cls.__name__:
        code: Code = named(key, f"{file}:{cls.__name__}")
        return code
    source, place = standalone_class(key, cls, set()), first_method(key, cls).__code__.co_filename
    return Code(cls.__name__, source, "", _neighbours(key, source, Path(place).parent)).trust()


def _read(key: str, path: str | Path) -> str:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise ValueError(f"is larger than {_MOST_BYTES:,} bytes")
        return importlib.util.decode_source(content)
    except OSError as error:
        raise SettingError(key, f"{path}: {error.strerror}") from None
    except (SyntaxError, ValueError) as error:
        raise SettingError(key, f"{path}: {error}") from None


def _neighbours(key: str, source: str, folder: Path) -> tuple[tuple[str, str], ...]:
    """The files in this folder that the source imports, directly or through one another."""
    found, waiting = {}, [(MAIN, source)]
    while waiting:
        path, text = waiting.pop()
        tree = syntax.parsed(text)
        for module, _ in syntax.imports(tree, package_of(path)) if tree else ():
            file = _file_of(module, folder.expanduser())
            if file and file not in found:
                found[file] = _read(key, folder / file)
                waiting.append((file, found[file]))
        if len(found) > _MOST_NEIGHBOURS:
            problem = f"imports over {_MOST_NEIGHBOURS} files beside it; install them as a package"
            raise SettingError(key, problem)
    return tuple(sorted(found.items()))


def _file_of(module: str, folder: Path) -> str | None:
    stem = module.replace(".", "/")
    files = (file for file in (f"{stem}/__init__.py", f"{stem}.py") if (folder / file).is_file())
    file = next(files, None) if module else None
    return file if file and not _is_installed(module.partition(".")[0], folder) else None


def _is_installed(name: str, folder: Path) -> bool:
    """An installed package wins over a neighbour of its name, so `random.py` hides nothing."""
    if name in OUR_PACKAGES or name in sys.stdlib_module_names:
        return True
    if name in sys.modules and getattr(sys.modules[name], "__spec__", None) is None:
        return False
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        return False
    file = Path(spec.origin).resolve()
    # What lies beside the calling script, or in its working folder, is no installed package.
    local = {one.resolve() for one in (folder, Path(), Path(sys.argv[0]).parent)}
    return (file.parents[1] if file.stem == "__init__" else file.parent) not in local
