"""Works out expressions on values that are partly unknown. Nothing is executed: it reads the tree.

One run follows one path. A test that is not known is decided once, by the run's list of choices.
A variable from outside the code that is run gets its value when it is first read.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from rubric.model.patterns import regex
from rubric.typescript.analyses.retries.budget import Budget
from rubric.typescript.analyses.retries.values import (
    COMPARISONS,
    Closure,
    Promise,
    Record,
    Scope,
    Trait,
    Unknown,
    Value,
    computed,
    derived,
    is_number,
    member,
    merged,
    term_of,
    text_of,
    truth,
    type_name,
)
from rubric.typescript.semantic.resolution import declaration, values_of
from rubric.typescript.semantic.values import constant, template_parts
from rubric.typescript.syntax.bindings import (
    VARIABLES,
    assignment_to,
    assignments,
    binding,
    uses,
    whole_declaration,
)
from rubric.typescript.syntax.flow import completes, precedes
from rubric.typescript.syntax.nodes import (
    ACCESSES,
    CALLS,
    FUNCTIONS,
    ITEM_LOOPS,
    JUMPS,
    LITERALS,
    Node,
)

_LIMIT = regex(
    r"(?i)max\w*(?:retr(?:y|ies)|attempts|tries|retry_?count)$|^(?:(?:re)?tries|attempts)$"
)
_USUAL_LIMIT = 3.0
_GLOBALS = {"undefined": None, "Infinity": float("inf")}


class Thrown(Exception):
    def __init__(self, value: Value) -> None:
        self.value = value


class Decision(NamedTuple):
    taken: bool
    traits: Trait


class Evaluator:
    """A subclass says what a call does."""

    def __init__(self, cycle: Node, choices: Sequence[bool], budget: Budget) -> None:
        self.cycle = cycle
        self.scope = self.top = Scope()
        self.decisions: dict[Node, Decision] = {}
        self.tested: dict[Node, set[Hashable]] = defaultdict(set)
        """The known values that each comparison, or the like, was made on."""
        self.assumes_limit = False
        self.aside = 0
        """How many values from before the cycle are being worked out."""
        self._choices = iter(choices)
        self._asked: dict[Node, set[Hashable]] = defaultdict(set)
        self._by_term: dict[Hashable, bool] = {}
        self._budget = budget

    @property
    def changing_tests(self) -> list[Node]:
        """Those that were not made on the same values each time, as a counter's is not."""
        return [x for x, terms in (*self.tested.items(), *self._asked.items()) if len(terms) > 1]

    def call(self, call: Node) -> Value:
        raise NotImplementedError

    def holds(self, test: Node, value: Value) -> bool:
        if (known := truth(value)) is not None:
            return known
        self._asked[test].add(value.term)
        if test not in self.decisions and value.term not in self._by_term:
            # The first way tried is the one that goes on.
            guarded = test.holder.then_statement
            usual = not guarded or completes(guarded)
            self.decisions[test] = Decision(next(self._choices, usual), value.traits)
            self._by_term[value.term] = self.decisions[test].taken
        return self.decisions[test].taken if test in self.decisions else self._by_term[value.term]

    def value(self, node: Node | None) -> Value:
        if node is None or (node := node.bare).kind == "NullKeyword":
            return None
        self._budget.spend()
        match node.kind:
            case "Identifier":
                return self._read(node)
            case kind if kind in LITERALS:
                return constant(node)
            case kind if kind in ACCESSES:
                return self.access(node, self.value(node.expression))
            case kind if kind in CALLS:
                return self.call(node)
            case "BinaryExpression":
                return self._binary(node)
            case "AwaitExpression":
                return self.awaited(self.value(node.expression))
            case "PrefixUnaryExpression" | "PostfixUnaryExpression":
                return self._unary(node)
            case "ConditionalExpression":
                test = self.value(node.condition)
                if is_mere_option(node, test):
                    return derived("?", self.value(node.when_true), self.value(node.when_false))
                is_true = self.holds(node.condition, test)
                return self.value(node.when_true if is_true else node.when_false)
            case "TemplateExpression":
                parts = template_parts(node)
                return text_of(*(x if isinstance(x, str) else self.value(x) for x in parts))
            case "ArrayLiteralExpression":
                return self.values(node.elements)
            case "ObjectLiteralExpression":
                return merged(*map(self._entry, node.properties))
            case "TypeOfExpression":
                return type_name(self.value(node.expression))
            case "ThisKeyword":
                return self.scope.this or Unknown("this")
            case kind if kind in FUNCTIONS:
                return Closure(node, self.scope)
        return derived(node, self.value(node.expression))

    def values(self, nodes: Sequence[Node]) -> list[Value]:
        found = []
        for node in nodes:
            value = self.value(node.expression if node.kind == "SpreadElement" else node)
            found += value if node.kind == "SpreadElement" and isinstance(value, list) else [value]
        return found

    def awaited(self, value: Value) -> Value:
        if isinstance(value, Promise) and value.is_rejected:
            raise Thrown(value.value)
        return self.awaited(value.value) if isinstance(value, Promise) else value

    def access(self, node: Node, owner: Value) -> Value:
        name = node.label or text_of(self.value(node.argument_expression))
        if not isinstance(name, str):
            return derived("[]", owner, name)
        if isinstance(owner, list) and not node.label:
            # A table of waits runs out.
            self.tested[node].add(name)
        if not isinstance(owner, Unknown):
            return self._named(name, member(owner, name))
        if (key := (owner.term, name)) in self.top.variables:
            return self.top.variables[key]
        # What is reached through `this`, a module, a class or an enum is declared somewhere.
        if owner.term == "this" or isinstance(owner.term, Node):
            given = values_of(declared) if (declared := declaration(node)) else []
            if declared and (declared.kind == "Parameter" or (len(given) == 1 and given[0])):
                return self._earlier(key, declared, given[-1])
        is_infinite = name in ("POSITIVE_INFINITY", "MAX_SAFE_INTEGER")
        return float("inf") if is_infinite else self._named(name, member(owner, name))

    def bind(self, declared: Node, value: Value) -> None:
        """Give a value to a variable, a parameter or a pattern."""
        if declared.kind != "VariableDeclaration" and declared.initializer:
            value = self._or_default(value, declared.initializer)
        self.scope.variables[declared] = value
        for index, each in enumerate(x for x in declared.name.elements if x.name):
            is_object = declared.name.kind == "ObjectBindingPattern"
            name = each.taken.label if is_object else str(index)
            self.bind(each, value if each.dot_dot_dot_token else member(value, name))

    def _or_default(self, value: Value, default: Node) -> Value:
        """A setting that the caller may give is judged at its default."""
        if value is None:
            return self.value(default)
        if isinstance(value, Unknown) and not value.traits & ~Trait.FOREIGN:
            usual = self.value(default)
            return usual if usual and isinstance(usual, float | bool | list) else value
        return value

    def _named(self, name: str, value: Value) -> Value:
        """A limit that is out of sight is played as a usual one."""
        if isinstance(value, Unknown) and _LIMIT.search(name):
            self.assumes_limit = True
            return _USUAL_LIMIT
        return value

    def _home(self, declared: Node) -> Scope:
        scope = self.scope
        while declared not in scope.variables and scope.outer:
            scope = scope.outer
        return scope

    def _read(self, name: Node) -> Value:
        declared = binding(name)
        if declared is None:
            return _GLOBALS.get(name.text, Unknown(name.text))
        if declared in (variables := self._home(declared).variables):
            return self._named(name.text, variables[declared])
        declared = declaration(name) or declared
        if declared.kind in FUNCTIONS:
            return Closure(declared, self.top)
        if declared.kind not in VARIABLES:
            return self._named(name.text, Unknown(declared))
        whole = whole_declaration(declared)
        is_set_before = any(
            x.source is not self.cycle.source or x.end < self.cycle.start
            for x in assignments(declared)
        )
        if is_set_before or whole.holder.holder.kind in ITEM_LOOPS:
            return self._named(name.text, Unknown(declared))
        self._earlier(declared, whole, whole.initializer)
        return self._named(name.text, self.top.variables[declared])

    def _earlier(self, key: Hashable, declared: Node, given: Node | None) -> Value:
        """Work out a value that was given before the run began."""
        known, scope = self.top.variables, self.scope
        if key not in known:
            known[key], self.scope = Unknown(declared), self.top
            self.aside += 1
            try:
                is_open = declared.kind == "Parameter" or declared.holder.kind == "CatchClause"
                value = Unknown(declared) if is_open else self.value(given)
                if is_open or declared.kind == "VariableDeclaration":
                    self.bind(declared, value)
                if isinstance(value, Record):
                    self._set_before(declared, value)
                # A variable is set by that. A property is known by its owner and its name.
                if isinstance(key, tuple):
                    known[key] = known.get(declared, value)
            except Thrown:
                pass
            finally:
                self.scope = scope
                self.aside -= 1
        return self._named(declared.label, known[key])

    def _set_before(self, declared: Node, record: Record) -> None:
        """Give an object the properties that are set between its declaration and the cycle."""
        for target in (x.holder for x in uses(declared) if x.holder.kind in ACCESSES):
            store = assignment_to(target)
            if store and store.source is self.cycle.source and store.end < self.cycle.start:
                is_sure = store.operator == "=" and precedes(store, self.cycle)
                record.members[target.label] = (
                    self.value(store.right) if is_sure else Unknown(store)
                )

    def _assign(self, target: Node, value: Value) -> Value:
        target = target.bare
        if target.kind == "Identifier" and (declared := binding(target)):
            self._home(declared).variables[declared] = value
        elif target.kind in ACCESSES:
            owner = self.value(target.expression)
            name = target.label or text_of(self.value(target.argument_expression))
            if isinstance(owner, Record) and isinstance(name, str):
                owner.members[name] = value
            elif isinstance(owner, Unknown):
                self.top.variables[owner.term, name] = value
        return value

    def _entry(self, entry: Node) -> Value:
        if entry.kind == "SpreadAssignment":
            return self.value(entry.expression)
        value = self.value(entry.entry_value)
        key = entry.label or self.value(entry.name.expression)
        return Record({key: value}) if isinstance(key, str) else derived("key", value)

    def _unary(self, node: Node) -> Value:
        how, value = node.operator, self.value(node.operand)
        if how in ("++", "--"):
            changed = self._assign(node.operand, computed(how[0], value, 1.0))
            return changed if node.kind == "PrefixUnaryExpression" else value
        if how == "!":
            return derived(how, value) if truth(value) is None else not truth(value)
        return computed(how, 0.0, value)

    def _binary(self, node: Node) -> Value:
        how = node.operator
        if how == "=":
            return self._assign(node.left, self.value(node.right))
        if how.endswith("=") and how not in COMPARISONS:
            return self._assign(node.left, self._operation(node, how[:-1]))
        return self._operation(node, how)

    def _operation(self, node: Node, how: str) -> Value:
        left = self.value(node.left)
        if how in ("&&", "||", "??") and not isinstance(left, Unknown):
            goes_on = left is None if how == "??" else truth(left) is (how == "&&")
            return self.value(node.right) if goes_on else left
        if how == "instanceof" and not isinstance(left, Unknown):
            return node.right.label in getattr(left, "classes", ())
        right = self.value(node.right)
        is_default = how in ("||", "??") and not left.traits & ~Trait.FOREIGN
        if (is_default and is_number(right) and right) or how == ",":
            return right
        if (how == "&&" and truth(right) is False) or (how == "||" and right is True):
            return right
        if how in COMPARISONS and is_number(left) and is_number(right):
            self.tested[node].add(0 if float("inf") in (left, right) else term_of([left, right]))
        return computed(how, left, right)


def is_mere_option(branch: Node, test: Value) -> bool:
    """A branch that only adds a header or the like is not worth a path of its own."""
    if not isinstance(test, Unknown) or Trait.FAILURE in test.traits:
        return False
    arms = (branch.then_statement, branch.else_statement, branch.when_true, branch.when_false)
    acting = (*JUMPS, "AwaitExpression", "TrueKeyword", "FalseKeyword", "CallExpression")
    return not any(any(x.walk(*acting)) for x in arms if x)
