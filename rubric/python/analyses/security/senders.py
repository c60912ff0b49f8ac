"""The values that a remote server or a model chooses: replies, and the arguments of tools."""

import ast

from rubric.facts.weaknesses import vocabulary
from rubric.model.context import memoized
from rubric.python.analyses.security.sanitisers import names
from rubric.python.semantic.annotations import annotation
from rubric.python.semantic.calls import resolve
from rubric.python.semantic.classes import Class
from rubric.python.semantic.modules.statements import uses_library
from rubric.python.semantic.project import Located, Module
from rubric.python.semantic.resolution import called_name, external_name
from rubric.python.semantic.values import origins
from rubric.python.syntax.nodes import Function, dotted, given_values, last_word, without_call

HTTP_CLIENTS = vocabulary("requests httpx aiohttp urllib3 niquests curl_cffi")
HTTP_VERBS = vocabulary("get post put patch delete head options request stream")
_MODEL_CLIENTS = vocabulary("openai anthropic litellm groq mistralai ollama")
_SOCKETS = vocabulary("websockets websocket")
_FETCHERS = (
    names("litellm", "completion acompletion")
    | names("ollama", "chat generate")
    | {"urllib.request.urlopen", "feedparser.parse"}
)
_MODEL_CALLS = (".completions.create", ".messages.create", ".responses.create")
REMOTE_LIBRARIES = HTTP_CLIENTS | _MODEL_CLIENTS | _SOCKETS | {"urllib", "feedparser"}
REPLY_WORDS = HTTP_VERBS | {"create", "recv", *(name.rpartition(".")[2] for name in _FETCHERS)}

_TOOL_LIBRARIES = vocabulary(
    "mcp fastmcp langchain langchain_core agents pydantic_ai smolagents strands crewai anthropic"
    " claude_agent_sdk semantic_kernel livekit"
)
_TOOL_MAKERS = vocabulary(
    "tool add_tool tool_plain call_tool function_tool beta_tool beta_async_tool kernel_function"
)


def library_of(module: Module, node: ast.AST) -> set[str]:
    """Return the libraries whose calls made an object, or whose classes it is declared as."""
    found = set()
    for home, value in origins(module, node):
        declared = value.annotation if isinstance(value, ast.arg) else None
        forms = annotation(home, declared) if declared else ()
        known = called_name(home, value) or external_name(home, value) or ""
        found |= {name.partition(".")[0] for name in (known, *(form.name for form in forms))}
    return found


def is_http_request(module: Module, call: ast.Call) -> bool:
    if last_word(call) not in HTTP_VERBS or not uses_library(module.source, *HTTP_CLIENTS):
        return False
    if name := called_name(module, call):
        return name.rpartition(".")[0] in HTTP_CLIENTS
    if not isinstance(call.func, ast.Attribute):
        return False
    # These libraries make mappings and servers too, whose `get` sends nothing.
    made = (x.node for x in origins(module, call.func.value))
    kinds = (
        ast.unparse(x.annotation or x) if isinstance(x, ast.arg) else last_word(x) for x in made
    )
    is_client = any(word in kind for kind in kinds for word in ("Client", "ession", "Manager"))
    return is_client and not HTTP_CLIENTS.isdisjoint(library_of(module, call.func.value))


def reply_from(module: Module, call: ast.Call) -> str | None:
    """Return what to call the sender, if a call returns what a server or a model says."""
    source = module.source
    if last_word(call) not in REPLY_WORDS or not uses_library(source, *REMOTE_LIBRARIES):
        return None
    spelled = dotted(call.func) or last_word(call)
    is_reply = (
        called_name(module, call) in _FETCHERS
        or is_http_request(module, call)
        or (spelled.endswith(_MODEL_CALLS) and uses_library(source, *_MODEL_CLIENTS))
        or (last_word(call) == "recv" and uses_library(source, *_SOCKETS))
    )
    return spelled if is_reply else None


def in_http_handler(module: Module, node: ast.AST) -> bool:
    """Tell whether `self` is a handler of `http.server`, and so is the request too."""
    owner = "HTTPRequestHandler" in module.source.text and module.source.enclosing_class(node)
    bases = Class(module, owner).outside_bases if owner else ()
    return any(base.startswith("http.server.") for base in bases)


def is_tool(module: Module, function: Function) -> bool:
    """Tell whether a model fills a function's parameters."""
    makers = [x for x in function.decorator_list if last_word(x) in _TOOL_MAKERS]
    return any(_makes_tool(module, x) for x in makers) or function in _registered_tools(module)


def _makes_tool(module: Module, maker: ast.expr) -> bool:
    match without_call(maker):
        case ast.Attribute(value=owner) if not _TOOL_LIBRARIES.isdisjoint(
            library_of(module, owner)
        ):
            return True
        case ast.Attribute():
            # The server is often handed in, undeclared.
            return bool(module.project.index.files_with("FastMCP"))
        case named:
            return not _TOOL_LIBRARIES.isdisjoint(library_of(module, named))


@memoized
def _registered_tools(module: Module) -> set[ast.AST]:
    """Return the functions in `server.add_tool(f)` and `server.tool()(f)`."""
    found = set()
    for call in module.source.nodes_near(ast.Call, words=_TOOL_MAKERS):
        if last_word(without_call(call.func)) in _TOOL_MAKERS and _makes_tool(module, call.func):
            targets = (resolve(module, value) for value in given_values(call))
            found |= {target.node for target in targets if isinstance(target, Located)}
    return found
