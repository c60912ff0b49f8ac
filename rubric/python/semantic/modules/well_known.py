"""Well-known distributions and their import names. The table is short, and proves no absence."""

from collections.abc import Mapping

from rubric.facts.spelling import is_one_typo

# Each is imported under its own name, with `_` for `-`.
_SAME_NAME = """
aiofiles aiohttp aiosqlite alembic altair anthropic anyio arrow asgiref asyncpg authlib babel
backoff bcrypt black bleach bokeh boto3 botocore cachetools celery certifi cffi chardet
charset-normalizer click cloudpickle colorama coverage cryptography dash dask datasets decorator
defusedxml dill django docker docutils duckdb elasticsearch email-validator faker fastapi filelock
flask flask-cors flask-login flask-sqlalchemy freezegun fsspec gevent gradio greenlet gunicorn h11
h5py httpcore httpx huggingface-hub humanize hypothesis idna imageio importlib-metadata itsdangerous
jax jinja2 jmespath joblib jsonschema keras kombu kubernetes langchain lightgbm loguru lxml markdown
markupsafe marshmallow mock more-itertools moto mpmath msgpack mypy networkx nltk numba numpy openai
openpyxl orjson packaging pandas paramiko passlib pathspec peewee pendulum pika pip platformdirs
playwright plotly pluggy polars prometheus-client psutil psycopg psycopg2 pyarrow pydantic
pydantic-settings pygame pygments pymysql pyparsing pypdf pyspark pytest-asyncio pytest-mock pytz
ray redis regex reportlab requests requests-mock responses respx rich scipy scrapy seaborn selenium
sentry-sdk shapely simplejson six sortedcontainers spacy sphinx sqlalchemy sqlmodel sqlparse stamina
starlette statsmodels streamlit stripe structlog sympy tabulate tenacity tensorflow tiktoken toml
tomli tomlkit torch torchvision tornado tqdm transformers trio twisted typer typing-extensions
tzdata ujson urllib3 uvicorn uvloop watchdog websockets werkzeug wheel wrapt xarray xgboost
xlsxwriter xmltodict yarl
"""
_OTHER_NAME = """
apache-airflow:airflow attrs:attr,attrs beautifulsoup4:bs4 cython:Cython,cython discord-py:discord
django-cors-headers:corsheaders django-environ:environ django-filter:django_filters
djangorestframework:rest_framework dnspython:dns factory-boy:factory gitpython:git
google-api-python-client:googleapiclient grpcio:grpc ipython:IPython kafka-python:kafka
matplotlib:matplotlib,mpl_toolkits mysql-connector-python:mysql mysqlclient:MySQLdb
opencv-contrib-python:cv2 opencv-python-headless:cv2 opencv-python:cv2
opentelemetry-api:opentelemetry pillow:PIL protobuf:google psycopg2-binary:psycopg2
pycryptodome:Crypto pycryptodomex:Cryptodome pygithub:github pygobject:gi pyjwt:jwt
pymongo:pymongo,bson,gridfs pymupdf:fitz,pymupdf pynacl:nacl pyopenssl:OpenSSL pyqt5:PyQt5
pyqt6:PyQt6 pyserial:serial pyside6:PySide6 pytest:pytest,_pytest python-dateutil:dateutil
python-decouple:decouple python-docx:docx python-dotenv:dotenv python-jose:jose python-magic:magic
python-multipart:multipart,python_multipart python-pptx:pptx python-slugify:slugify
pywin32:win32api,win32con,win32com,win32file,pywintypes pyyaml:yaml pyzmq:zmq ruamel-yaml:ruamel
scikit-image:skimage scikit-learn:sklearn setuptools:setuptools,pkg_resources
websocket-client:websocket
"""

IMPORT_NAMES: Mapping[str, tuple[str, ...]] = {
    **{name: (name.replace("-", "_"),) for name in _SAME_NAME.split()},
    **{x.split(":")[0]: tuple(x.split(":")[1].split(",")) for x in _OTHER_NAME.split()},
}
"""By normalised distribution name."""


def distribution_of(import_name: str) -> str | None:
    return next((name for name, tops in IMPORT_NAMES.items() if import_name in tops), None)


def resembled(distribution: str) -> str | None:
    """Return a well-known name that is one typo from this one. Short names do not count."""
    known = (name for name in IMPORT_NAMES if len(name) > 4 and name != distribution)
    return next((name for name in known if is_one_typo(distribution, name)), None)
