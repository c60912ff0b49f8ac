"""Makes small changes to each reference answer, and lists those that the hidden tests miss.

python benchmarks/mutants.py [TASK...]
"""

import ast
import copy
import sys
from collections.abc import Iterator

from rubric.model.file import MemoryFile
from rubric.stages.sandbox import NoSandbox
from rubric.trials.answers import run_check
from rubric.trials.tasks import TrialTask, load_tasks

_PAIRS: list[tuple[type[ast.AST], type[ast.AST]]] = [
    *((ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.In, ast.NotIn)),
    *((ast.Is, ast.IsNot), (ast.Add, ast.Sub), (ast.Mult, ast.FloorDiv), (ast.And, ast.Or)),
]
_OTHER_OPERATOR = dict(_PAIRS) | {b: a for a, b in _PAIRS} | {ast.Div: ast.Mult, ast.Pow: ast.Mult}


def variants(node: ast.AST) -> Iterator[dict[str, object]]:
    """Yield the fields to set on a node, once for each of its mutants."""
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            if other := _OTHER_OPERATOR.get(type(op)):
                yield {"op": other()}
        case ast.Compare(ops=ops):
            for at, each in enumerate(ops):
                yield {"ops": [*ops[:at], _OTHER_OPERATOR[type(each)](), *ops[at + 1 :]]}
        case ast.Constant(value=bool(value)):
            yield {"value": not value}
        case ast.Constant(value=int(value) | float(value)):
            yield {"value": value + 1}
        case ast.If() | ast.IfExp() | ast.While():
            yield {"test": ast.Constant(False)}
            yield {"test": ast.UnaryOp(ast.Not(), node.test)}
        case ast.Expr(value=ast.Call()) | ast.Return(value=ast.expr()):
            yield {"value": ast.Constant(None)}


def mutants(task: TrialTask) -> Iterator[tuple[str, str, str]]:
    """Yield the path, the text and a description of each mutant in a file that the answer edits."""
    reference = task.samples[0].files
    for path in reference:
        text = reference.text(path) or ""
        if not path.endswith(".py") or text == task.files.text(path):
            continue
        module = ast.parse(text)
        for index, node in enumerate(ast.walk(module)):
            for fields in variants(node):
                mutant = copy.deepcopy(module)
                vars(list(ast.walk(mutant))[index]).update(fields)
                code, before = ast.unparse(mutant), ast.unparse(module).splitlines()
                pairs = zip(before, code.splitlines(), strict=False)
                if line := next((new.strip() for old, new in pairs if old != new), None):
                    yield path, code, line


def main() -> None:
    made = missed = 0
    for task in load_tasks():
        if task.examined or not task.samples or (sys.argv[1:] and task.id not in sys.argv[1:]):
            continue
        for path, code, line in mutants(task):
            tree = task.samples[0].files.updated({path: MemoryFile(code.encode())})
            made += 1
            if run_check(task, tree, None, NoSandbox()).status != "failed":
                missed += 1
                print(f"{task.id}, {path}: {line}", flush=True)
    print(f"{made - missed} of {made} mutants fail")


if __name__ == "__main__":
    main()
