"""The environment variables that a patch stops reading."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from rubric.change.lines import changed_lines
from rubric.change.roles import role
from rubric.model.context import Context
from rubric.model.finding import Hit
from rubric.model.patterns import regex
from rubric.python.analyses.api.application.losses import (
    InterfaceLoss,
    hits_of,
    is_a_string_in,
    is_chore,
    product_pairs,
)
from rubric.python.analyses.api.application.users import User, users_of
from rubric.python.semantic.dependencies import declared_for
from rubric.python.semantic.edits import diff_lines, is_written
from rubric.python.semantic.environment_variables import Variable, variables_read
from rubric.python.semantic.modules.statements import libraries
from rubric.python.semantic.project import Module, Project, project_of

# The system sets these for every program, and the standard library reads many of them.
_NOT_ITS_OWN = regex(
    r"HOME|USER(?:NAME|PROFILE)?|LOGNAME|PATH|PWD|SHELL|TERM|TE?MP(?:DIR)?|LANG|LC_\w+|TZ|HOSTNAME"
    r"|CI|EDITOR|VISUAL|PAGER|COLUMNS|NO_COLOR|DISPLAY|(?:LOCAL)?APPDATA|VIRTUAL_ENV|\w+_PROXY"
    r"|(?:XDG_|PYTHON|PYTEST_|GITHUB_(?!TOKEN)|SSL_CERT_|DJANGO_SETTINGS_)\w+",
    re.IGNORECASE,
)
_LIBRARIES_BY_PREFIX = {"aws": "boto3", "hf": "huggingface_hub", "otel": "opentelemetry"}


def lost_variables(context: Context) -> Iterator[Hit]:
    after, losses = project_of(context.after), {}
    for old, new in product_pairs(context):
        if old is None or not _may_lose_one(old, new):
            continue
        was = variables_read(old)
        now = variables_read(new) if new and was else []
        for variable in was:
            name = variable.name
            is_own = "*" not in name and not _NOT_ITS_OWN.fullmatch(name)
            if is_own and name not in losses and not _is_among(name, now):
                is_lost = not _is_read(after, name) and not (new and _is_a_librarys(new, name))
                loss = _loss(context, variable, was, now) if is_lost else None
                losses[name] = loss
    return hits_of(context, [loss for loss in losses.values() if loss])


def _may_lose_one(old: Module, new: Module | None) -> bool:
    """Most patches take away no line with a name in capitals, and touch no class of settings."""
    removed = "\n".join(old.source.lines[line - 1] for line in diff_lines(old))
    if re.search("[A-Z]{2}|environ|getenv", removed) or (new and "env_prefix" in new.source.text):
        return True
    return bool(removed and re.search(r"class \w+\([^()]*Settings", old.source.text))


def _is_among(name: str, variables: list[Variable]) -> bool:
    return any(fnmatchcase(name.upper(), variable.name.upper()) for variable in variables)


def _is_read(project: Project, name: str) -> bool:
    """A string with just this name is taken for a read, however it is used."""
    if is_a_string_in(project, name):
        return True
    modules = (*project.changed, *project.mentioning("BaseSettings"))
    return any(_is_among(name, variables_read(x)) for x in modules if not x.is_test)


def _is_a_librarys(module: Module, name: str) -> bool:
    """A client such as `openai` reads its own key, if it is not given one."""
    prefix = name.lower().partition("_")[0]
    library = _LIBRARIES_BY_PREFIX.get(prefix, prefix)
    is_credential = prefix in _LIBRARIES_BY_PREFIX or name.endswith(
        ("_API_KEY", "_DSN", "_CREDENTIALS")
    )
    manifests = declared_for(module.project.side, module.path)
    used = {*libraries(module.source), *(x.name for each in manifests for x in each.dependencies)}
    return is_credential and any(re.split("[-_]", x)[0] == library.split("_")[0] for x in used)


def _loss(
    context: Context, variable: Variable, was: list[Variable], now: list[Variable]
) -> InterfaceLoss | None:
    name, place = variable
    users = list(users_of(context, name, rf"(?<!\w){re.escape(name)}(?!\w)"))
    files = (x for x in context.change.files if role(context.change, x.path) == "other")
    added = (line for file in files for line in changed_lines(context, file)[1])
    kept = (user.text for user in users if user.place_now and user.does == "uses")
    if any(_reads(line, name) for line in (*kept, *added)):
        return None
    users = [x for user in users if (x := _as_setter(context, user, name))]
    heir = _heir(context, variable, [x for x in now if not _is_among(x.name, was)])
    return InterfaceLoss(
        name=name,
        spoken=(name,),
        heir=heir.name if heir else "",
        novelty=heir.name if heir else "",
        old=[place],
        new=[heir.place] if heir else (),
        users=users,
        outcome="setting that environment variable has no effect",
        hint="Keep reading the old variable, as a fallback if there is a new one.",
        group=place.path,
        is_obscure=not users and (not heir or is_chore(place.module)),
    )


def _heir(context: Context, variable: Variable, fresh: list[Variable]) -> Variable | None:
    file = context.change.by_old_path.get(variable.place.path)
    if file is None:
        return None
    line = variable.place.line
    hunk = next((x for x in file.hunks if line in x.removed), None)
    lines = hunk.added if hunk else [file.new_line(line)]
    near = [x for x in fresh if x.place.line in lines and (not hunk or is_written(*x.place))]
    if hunk and len(hunk.added) == len(hunk.removed):
        near = [x for x in near if x.place.line - hunk.added.start == line - hunk.removed.start]
    return near[0] if len({x.name for x in near}) == 1 else None


def _reads(line: str, name: str) -> bool:
    """A script or a front end may read it too. `NAME: ${NAME}` only hands it on."""
    read = re.search(rf"(?:\$\{{?|\benv\.){re.escape(name)}\b", line)
    return bool(read) and line.count(name) == 1


def _as_setter(context: Context, user: User, name: str) -> User | None:
    """In Python, a constant may have the variable's name. Only a string can set it."""
    if context.change.before.is_python(user.path):
        is_set = re.search(
            rf"(?:setenv\(|environ\[)[\"']{re.escape(name)}[\"'](?:,|\] = )", user.text
        )
        return user._replace(does="sets") if is_set else None
    return user if user.does == "describes" else user._replace(does="sets")
