from .agent import Agent as Agent
from .answers import score_answer as score_answer
from .batch import score_batch as score_batch
from .comparison.formats import render_comparison as render_comparison
from .comparison.standings import Comparison as Comparison, compare_trials as compare_trials
from .comparison.trial_files import read_trials as read_trials
from .endpoint import Endpoint as Endpoint
from .history import score_history as score_history
from .models import Answer as Answer, Prices as Prices
from .pool import DaskPool as DaskPool, LocalPool as LocalPool
from .proof import check_tasks as check_tasks
from .records import BatchResult as BatchResult, Tokens as Tokens, Trial as Trial
from .runner import run_tasks as run_tasks
from .tasks import load_tasks as load_tasks
