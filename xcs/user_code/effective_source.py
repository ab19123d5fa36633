"""The effective source of a function: the parts of its files that can affect what it does.

Comments, docstrings, layout and definitions that the function never reaches are left out. Two
versions of a file that agree in the rest give the same results. Where that is in doubt, as with a
statement that calls something, the statement is kept.
"""

import ast
import collections
import copy
import functools
from collections.abc import Iterator

from xcs.user_code import syntax
from xcs.user_code.code import Code
from xcs.user_code.importing import MAIN, module_name, package_of
from xcs.user_code.own_numbers import STATE
from xcs.user_code.syntax import ALL, NOTHING

# With any of these, code can reach a definition without naming it.
_REFLECTIVE = {"globals", "locals", "vars", "eval", "exec", "__globals__", "__dict__", "modules"}
_ONLY_COMPILE = {"njit", "jit", "register_jitable"}
_SCRIPT = ("__name__ == '__main__'", "'__main__' == __name__")


@functools.cache
def effective_source(code: Code) -> str:
    """As Python source, though not one to run. It can differ between versions of Python."""
    try:
        return _effective_source(code)
    except (SyntaxError, RecursionError):
        return "\n".join(code.sources)


def _effective_source(code: Code) -> str:
    files = {MAIN: code.source, **dict(code.neighbours)}
    paths = {module_name(path): path for path in files}
    parts = {path: _parts(source) for path, source in files.items()}
    kept: dict[str, set[int]] = collections.defaultdict(set)
    # Each is a file, and what is wanted of it besides the statements that always count.
    waiting = [(MAIN, code.name)]
    seen = set()
    while waiting:
        path, name = wanted = waiting.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        for number, (statement, binds) in enumerate(parts[path]):
            # Importing a neighbour runs it, even if the name that is imported goes unused.
            imported = [
                (paths[other], taken)
                for module, taken in syntax.imports(statement, package_of(path))
                for other in paths
                # A package's modules are its attributes, whoever imported them.
                if other and (other == module or (taken == ALL and other.startswith(f"{module}.")))
            ]
            waiting += [(other, NOTHING) for other, _ in imported]
            if name == ALL or name in binds or not binds or STATE in binds:
                kept[path].add(number)
                read = syntax.names_read(statement)
                waiting += [*imported, *((path, one) for one in read)]
                if _REFLECTIVE & (read | syntax.attributes(ast.unparse(statement))):
                    waiting += [(other, ALL) for other in files]
    return "\n".join(
        f"# {path}\n" + "\n".join(ast.unparse(parts[path][n][0]) for n in sorted(kept[path]))
        for path in sorted(kept)
    )


def _parts(source: str) -> list[tuple[ast.stmt, set[str]]]:
    """Each statement with the names that it defines, or with none if it may do more than that."""
    if not (tree := syntax.parsed(source)):
        raise SyntaxError
    tree = _WithoutDocstrings().visit(copy.deepcopy(tree))
    return [(part, _defined(part)) for statement in tree.body for part in _split(statement)]


def _split(statement: ast.stmt) -> Iterator[ast.stmt]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        for alias in sorted(statement.names, key=lambda alias: alias.asname or alias.name):
            single = copy.copy(statement)
            single.names = [alias]
            yield single
    elif isinstance(statement, ast.If) and ast.unparse(statement.test) in _SCRIPT:
        yield from statement.orelse
    else:
        yield statement


def _defined(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.Import([alias]) | ast.ImportFrom(names=[alias]) if alias.name != "*":
            return {alias.asname or alias.name.partition(".")[0]}
        case ast.FunctionDef(name=name, args=arguments, decorator_list=decorators):
            called = (ast.unparse(getattr(one, "func", one)) for one in decorators)
            is_plain = all(one.rpartition(".")[2] in _ONLY_COMPILE for one in called)
            return {name} if is_plain and not _calls(arguments) else set()
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
            return set() if value and _calls(value) else {name}
    return set()


def _calls(tree: ast.AST) -> bool:
    return any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(tree))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if getattr(node, "body", None) == [] and not isinstance(node, ast.Module):
            vars(node)["body"] = [ast.Pass()]
        return node
