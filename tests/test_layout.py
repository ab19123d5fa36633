"""The shape of the source, in the respects that import-linter's layers don't cover."""

import graphlib

import grimp


def test_no_files_import_each_other_in_a_circle():
    """Imports within functions, and those that only a type checker sees, count too."""
    graph = grimp.build_graph("xcs", "tracking", "experiments", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "xcs.own_operators.compiling" in imports["xcs.state.building"]  # within a function
    graphlib.TopologicalSorter(imports).prepare()  # or a CycleError names the files
