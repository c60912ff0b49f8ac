"""What is known of libraries that may not be installed, as patterns over `library_paths`."""

import ast
import re

from rubric.model.patterns import regex
from rubric.python.semantic.library_paths import library_paths
from rubric.python.semantic.project import Module


def _any_of(*patterns: str) -> re.Pattern[str]:
    """A dot stands for itself, and `~` for any modules between a package and a name."""
    written = "|".join(patterns).replace(".", r"\.").replace("~", r"\.(?:[a-z_]+\.)*")
    return regex(written)


_HTTP = "(get|post|put|patch|delete|head|options|request)"
_MODEL_CALL = r"(\w+.)+(create|parse)"
_SQL = "(execute|executemany|fetchone|fetchall|fetchmany|commit|rollback|close)"
_REDIS = (
    "(get|set|setex|delete|exists|expire|incr|decr|publish|ping|keys|mget|mset"
    "|h(get|set|getall|del)|[lr](push|pop)|b[lr]pop|s(add|rem|members|ismember)|z(add|range))"
)
_MONGO = (
    r"(\w+.)*(find_one\w*|(insert|update|delete)_(one|many)|replace_one|count_documents|bulk_write)"
)
_CHAIN = r"(\w+.)*"
_VECTORS = "(search|query|query_points|scroll|upsert|add|delete)"

COROUTINES = _any_of(
    f"httpx~AsyncClient.({_HTTP}|send|aclose)",
    "aiohttp~ClientSession.close",
    f"aiohttp~(ClientSession.{_HTTP}|ClientResponse).(json|text|read)",
    "aiohttp.web~Request.(json|text|read|post)",
    "(fastapi|starlette)~Request.(json|body|is_disconnected)",
    "(fastapi|starlette)~UploadFile.(read|write|seek|close)",
    r"(fastapi|starlette)~WebSocket.(accept|close|(send|receive)(_text|_json|_bytes)?)",
    "aiofiles.open.(read|readline|readlines|write|writelines|flush|close)",
    "aiofiles.os.(remove|rename|replace|stat|mkdir|makedirs|path.exists)",
    "(sqlalchemy|sqlmodel)~Async(Session|Connection).(exec|execute|scalars?|get|commit|rollback"
    "|flush|refresh|delete|merge|close|run_sync)",
    "asyncpg~(connect|Connection|create_pool|Pool)(.acquire)?"
    ".(execute|executemany|fetch|fetchrow|fetchval|close)",
    f"aiosqlite~(connect|Connection)(.execute|.cursor)?.{_SQL}",
    f"psycopg~AsyncConnection(.connect)?(.cursor)?.{_SQL}",
    f"(redis.asyncio|aioredis)~(Redis|from_url).({_REDIS}|aclose)",
    f"(motor~AsyncIOMotor|pymongo~AsyncMongo)(Client|Database|Collection).{_MONGO}",
    f"(openai|anthropic)~Async(Azure)?(OpenAI|Anthropic).{_MODEL_CALL}",
    "(mcp|fastmcp)~Context.(debug|info|warning|error|log|report_progress|read_resource|elicit)",
    "playwright.async_api.Page.(goto|click|fill|close|content|title|evaluate|screenshot"
    r"|wait_for_\w+)",
    r"telegram.Update.(effective_message|message|callback_query).(answer|(reply|edit)_\w+)",
    "discord.(Message|Interaction.(response|followup)|ext.commands.Context)"
    ".(send|send_message|defer|reply|edit|delete|add_reaction)",
    "websockets(?!.sync)~connect.(send|recv|close|ping)",
    "(anyio|trio).(sleep|sleep_forever|run_process|to_thread.run_sync)",
    "(fastapi|starlette).concurrency.run_in_threadpool",
    r"asgiref.sync.sync_to_async.\(\)",
)
"""Calls that do nothing until they are awaited."""

PLAIN_CALLS = _any_of(
    f"(httpx~(AsyncClient.({_HTTP}|send)|Response)|requests.{_HTTP}).(json|raise_for_status)",
    f"aiohttp~(ClientSession.{_HTTP}|ClientResponse).raise_for_status",
    "(sqlalchemy|sqlmodel)~AsyncSession.(add|add_all|expunge|expire"
    r"|execute.(scalars?|scalar_one\w*|all|first|one|fetchall|fetchone))",
)
"""Calls of async libraries that look as if they had to be awaited, and cannot be."""

SHORT_WAITS = _any_of(
    "shutil.(move|rmtree)",
    "socket.socket.(connect|accept|recv|recvfrom)",
    "bcrypt.(hashpw|checkpw)",
    "sentence_transformers.(SentenceTransformer.encode|CrossEncoder.predict)",
)
"""Calls that often return at once, or are rare enough to be put up with."""
SLEEPS = _any_of("time.sleep")
BLOCKERS = {
    SLEEPS: "sleeps",
    SHORT_WAITS: "may be held up",
    _any_of(
        f"(requests|httpx)(.api)?.({_HTTP}|stream)",
        f"(requests~[Ss]ession|httpx~Client).({_HTTP}|send|stream)",
        "urllib.request.(urlopen|urlretrieve|build_opener.open)",
        "urllib3~(PoolManager.)?request",
        "http.client.HTTPS?Connection.(request|getresponse)",
        "socket.(create_connection|gethostbyname|gethostbyaddr|getaddrinfo|getfqdn)",
        "socket.create_connection.(recv|sendall)",
        "(smtplib.SMTP(_SSL)?.(sendmail|send_message|login)|imaplib.IMAP4(_SSL)?.(login|fetch))",
        "ftplib.FTP(_TLS)?.(login|retrbinary|storbinary)",
        "paramiko~SSHClient.(connect|exec_command)",
        r"boto3(.Session|.session.Session)?.client.(?!generate_|get_paginator|get_waiter|close)\w+",
        f"(openai|anthropic|groq)~(Azure)?(OpenAI|Anthropic|Groq).({_MODEL_CALL}|messages.stream)",
        "google.(genai.Client.models|generativeai(.GenerativeModel)?).(generate|embed)_content",
        "(litellm.(completion|embedding)|ollama(.Client)?.(chat|generate|embed|embeddings))",
        r"langchain\w*~(Azure)?Chat(?!Prompt)\w+(.bind_tools|.with_structured_output)?.invoke",
        r"langgraph~(StateGraph.compile|create_react_agent).invoke",
        f"(qdrant_client.QdrantClient|elasticsearch.Elasticsearch).{_VECTORS}",
        f"docker.(from_env|DockerClient).{_CHAIN}(run|build|pull|push|exec_run|wait|stop)",
        f"(googleapiclient.discovery.build|supabase.create_client).{_CHAIN}execute",
        r"stripe~[A-Z]\w+.(create|retrieve|modify|list|delete)",
        "yt_dlp.YoutubeDL.(extract_info|download)",
        f"redis(.client)?.(Redis|StrictRedis)?(.?from_url)?.{_REDIS}",
        f"pymongo~MongoClient.{_MONGO}",
        "(psycopg2?|pymysql|mysql.connector).connect((.cursor)?.(execute|executemany))?",
        "django.core.mail.send_mail",
    ): "waits for the network",
    _any_of(
        "subprocess.(run|call|check_call|check_output|getoutput|getstatusoutput)",
        "subprocess.Popen.(wait|communicate)",
        "os.(system|popen|wait)",
    ): "waits for another process",
    _any_of(
        "threading.(Thread.join|Event.wait)",
        "multiprocessing.(Process.join|Pool.(map|starmap|apply))",
        "queue.(Simple|Lifo|Priority)?Queue.(get|join)",
        "concurrent.futures~(Thread|Process)PoolExecutor.submit.result",
        "concurrent.futures.(as_completed|wait)",
        "asyncio.run_coroutine_threadsafe.result",
    ): "waits for another thread",
    _any_of("builtins.input", "sys.stdin.readline"): "waits for the keyboard",
    _any_of(
        "shutil.(copy|copy2|copyfile|copyfileobj|copytree|make_archive|unpack_archive)",
        "(tarfile.open|zipfile.ZipFile).extractall",
    ): "copies whole files",
}
"""What each kind of call does while nothing else on its thread can run."""

_LOOP = r"asyncio~(get_(event|running)_loop|new_event_loop|AbstractEventLoop)"
TASK_STARTERS = _any_of("asyncio~(create_task|ensure_future)", f"{_LOOP}.create_task")
LOOP_RUNNERS = _any_of("(asyncio|uvloop|anyio|trio).run", f"{_LOOP}.run_until_complete")
OFFLOADERS = _any_of(
    "(asyncio.to_thread|(anyio|trio).to_thread.run_sync|asgiref.sync.sync_to_async)",
    "(fastapi|starlette).concurrency.run_in_threadpool",
)
THREAD_LOCKS = _any_of("threading.Lock")
CALLERS_BACK = {
    _any_of("atexit.register", f"{_LOOP}.call_soon(_threadsafe)?"): 0,
    _any_of("asyncio.to_thread", "concurrent.futures~(Thread|Process)PoolExecutor.submit"): 0,
    _any_of(f"(asyncio~(create_task|ensure_future|Task)|{_LOOP}.create_task).add_done_callback"): 0,
    _any_of("threading.(Thread|Timer)", "multiprocessing.Process", "signal.signal"): 1,
    _any_of(f"{_LOOP}.(call_later|call_at|add_signal_handler)"): 1,
}
"""Calls that run a function and drop what it gives, with the position of that function."""
TAKE_COROUTINES = _any_of(
    "asyncio.(create_task|ensure_future|gather|run|run_coroutine_threadsafe|shield|wait_for)",
    f"({_LOOP}|asyncio.TaskGroup).(create_task|run_until_complete)",
)
KEEP_COROUTINES = _any_of(
    "(tenacity|stamina).retry", "backoff.on_(exception|predicate)", "async_lru.alru_cache"
)
"""Decorators after which a coroutine function is still one."""


def known_call(module: Module, call: ast.Call, patterns: re.Pattern[str]) -> str:
    """Return the path of what a call runs, if all that it may run fits the patterns."""
    if isinstance(call.func, ast.Call):
        paths = [f"{path}.()" for path in library_paths(module, call.func)]
    else:
        paths = library_paths(module, call.func)
    return paths[0] if paths and all(map(patterns.fullmatch, paths)) else ""
