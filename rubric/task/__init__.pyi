from .announcements import announcer as announcer, tells_of_failures as tells_of_failures
from .api_policy import (
    ASKED as ASKED,
    Evidence as Evidence,
    Publicity as Publicity,
    Weighing as Weighing,
    is_frozen_by_name as is_frozen_by_name,
    is_graded as is_graded,
    weigh as weigh,
)
from .claims import Claim as Claim, claims_about as claims_about
from .hiding import Hiding as Hiding, Manner as Manner
from .questions import Reading as Reading, task_of as task_of
from .reply import points_raised as points_raised
from .security import Demand as Demand, Threat as Threat, squashed as squashed
from .standing.contracts import Contract as Contract, contracts_of as contracts_of
from .standing.enforcing import breach as breach, standing_orders as standing_orders
from .standing.order import StandingOrder as StandingOrder
from .topics import Action as Action, Subject as Subject, Topic as Topic
from .words import has_word as has_word, words as words
