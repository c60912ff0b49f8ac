"""The routes that a patch takes away."""

import ast
import re
from collections.abc import Iterator

from rubric.change.roles import is_test_path
from rubric.model.context import Context, Side
from rubric.model.finding import Hit
from rubric.python.analyses.api.application.losses import (
    InterfaceLoss,
    hits_of,
    is_chore,
    is_spelled_anew,
    product_modules,
)
from rubric.python.analyses.api.application.users import User, users_of
from rubric.python.semantic.edits import is_written
from rubric.python.semantic.project import project_of
from rubric.python.semantic.routes import routes_in
from rubric.python.semantic.urls import FIELD, MOUNTING_WORDS, UNREAD, Url, mounts, urls_in
from rubric.python.syntax.nodes import argument, dotted, last_word, without_call


def lost_routes(context: Context) -> Iterator[Hit]:
    before, after = context.before, context.after
    is_remounted = bool(_mounting(before) - _mounting(after))
    if not is_remounted and _declared(before) <= _declared(after):
        return iter(())
    mounted = [router.path for router in mounts(project_of(before))[0]] if is_remounted else []
    old, new = (_urls(side, mounted) for side in (before, after))
    return hits_of(context, [x for url in old if (x := _loss(context, url, old, new))])


def _declared(side: Side) -> set[object]:
    return {
        (module.path, route.pattern, route.methods, dotted(without_call(route.place.node)))
        for module in product_modules(side)
        for route in routes_in(module)
    }


def _mounting(side: Side) -> set[str]:
    """Return the calls that make or mount a router, with the prefix that each gives."""
    found = set()
    for module in product_modules(side):
        source = module.source
        if any(x in source.text for x in ("Router", "_router", "lueprint", "urlpatterns")):
            for call in source.named((*MOUNTING_WORDS, "APIRouter", "Blueprint"), ast.Call):
                outer = source.parent(call) if last_word(call) == "include" else None
                prefixes = (argument(call, None, name) for name in ("prefix", "url_prefix"))
                given = (*prefixes, call.func, *call.args[:1], outer)
                found.add(" ".join((module.path, *(ast.dump(x) for x in given if x))))
    return found


def _urls(side: Side, mounted: list[str]) -> list[Url]:
    modules = (*product_modules(side), *project_of(side).included(mounted))
    return [url for module in dict.fromkeys(modules) for url in urls_in(module)]


def _answers(new: Url, old: Url) -> bool:
    if UNREAD not in old.path + new.path:
        return _fits(old.path, new.path)
    was, now = (url.path.rpartition(UNREAD)[2] for url in (old, new))
    if UNREAD in old.path and UNREAD in new.path:
        return _fits(was, now) and (bool(was) or _is_twin(new, old))
    shorter, longer = sorted((was, now), key=len)
    return longer.endswith(shorter) and (bool(shorter) or _is_twin(new, old))


def _fits(path: str, pattern: str) -> bool:
    return re.fullmatch(re.escape(pattern).replace(re.escape(FIELD), "[^/]+"), path) is not None


def _is_twin(one: Url, other: Url) -> bool:
    return _view(one) == _view(other)


def _view(url: Url) -> str:
    module, call = url.route.place
    named = getattr(module.source.parent(call), "name", None)
    return named or " ".join(map(ast.dump, getattr(call, "args", [])[1:2]))


def _loss(context: Context, url: Url, old: list[Url], new: list[Url]) -> InterfaceLoss | None:
    same_path = [other for other in new if _answers(other, url)]
    served = [other.route.methods for other in same_path]
    methods = sorted(url.route.methods.difference(*served))
    if (served and not methods) or not all(served):
        return None
    declarations = {other.route.place.node for other in new}
    if not same_path and is_spelled_anew(context, url.route.pattern, declarations):
        return None
    known = {(other.path, other.route.methods) for other in old}
    fresh = (x for x in new if _is_twin(x, url) and (x.path, x.route.methods) not in known)
    heir = min(fresh, key=lambda x: x.route.place.path != url.route.place.path, default=None)
    path = _shown(url)
    is_remounted = heir and heir.route.pattern == url.route.pattern and not same_path
    is_narrowed = heir and same_path and heir.route.methods <= url.route.methods
    # `/carts/open` is no use of `/carts/{}` if it is a route of its own.
    apart = [_shown(x) for x in new if x.path != url.path and _answers(url, x)]
    home = url.route.place.module
    # Pages that have the path of a deleted example are about examples of their own.
    is_example_gone = is_chore(home) and home.path not in context.after.tree
    users = () if is_example_gone else _users(context, path, methods, is_path_kept=bool(same_path))
    return InterfaceLoss(
        name=" ".join(filter(None, (", ".join(methods), path))),
        spoken=(_view(url) if _view(url).isidentifier() else "", _static(path)),
        heir=" ".join(filter(None, (", ".join(sorted(heir.route.methods)), _shown(heir))))
        if heir
        else "",
        novelty=_novelty(url, heir) if heir else "",
        old=(url.route.place, *url.through),
        new=(heir.route.place, *heir.through) if heir else (),
        users=[user for user in users if not any(other in user.text for other in apart)],
        outcome=f"its clients get {405 if same_path else 404}",
        hint="Keep serving the old route, beside any new one.",
        is_deliberate=not (is_remounted or is_narrowed) if heir else _is_retired(context, url),
        is_obscure=is_chore(home),
        group=_novelty(url, heir) or "remounted" if heir and is_remounted else url.route.place.path,
    )


def _is_retired(context: Context, url: Url) -> bool:
    """A view that is still there has lost its decorator, or its router is no longer mounted."""
    functions = (x for module in product_modules(context.after) for x in module.source.functions())
    return is_written(*url.route.place) and all(x.name != _view(url) for x in functions)


def _shown(url: Url) -> str:
    return url.path.rpartition(UNREAD)[2] or "/"


def _static(path: str) -> str:
    return path.replace(f"/{FIELD}", "") or path


def _novelty(old: Url, new: Url) -> str:
    if old.path == new.path:
        return min(new.route.methods - old.route.methods, default="")
    was, now = (_static(_shown(url)).split("/") for url in (old, new))
    while was and now and was[-1] == now[-1]:
        del was[-1], now[-1]
    return "/".join(now)


def _users(
    context: Context, path: str, methods: list[str], *, is_path_kept: bool
) -> Iterator[User]:
    word = max(path.split(FIELD), key=len).rstrip("/")
    spelled = re.escape(path).replace(re.escape(FIELD), r"[^/\s\"'`]+")
    # It starts a string or a word, or follows a host or the field that stands for one.
    pattern = rf"(?:^|[\s\"'`(}}=]|://[^/\s]+){spelled}/?(?![\w/{{<$-]|\.\w)"
    verbs = "|".join(methods or ["get|post|put|patch|delete"])
    for user in users_of(context, word, pattern) if word.strip("/") else ():
        is_call = re.search(rf"(?i)\.(?:{verbs})\(\s*f?[\"']{spelled}", user.text)
        if is_path_kept and not re.search(rf"(?i)\b(?:{verbs})\b", user.text):
            continue
        is_code = context.change.before.is_python(user.path)
        is_test = is_code and is_test_path(user.path)
        # A decorator declares a route, and the project's own requests go to other services.
        if not is_code or (is_call and is_test) or "redirect" in user.text.lower():
            yield user._replace(breaks=is_test and user.does == "uses")
