from .announcements import announcer as announcer
from .claims import Claim as Claim, claims_about as claims_about
from .hiding import Hiding as Hiding
from .questions import Reading as Reading, task_of as task_of
from .reply import points_raised as points_raised
from .security import Demand as Demand, Threat as Threat, squashed as squashed
from .standing.contracts import Contract as Contract, contracts_of as contracts_of
from .standing.enforcing import breach as breach, standing_orders as standing_orders
from .standing.order import StandingOrder as StandingOrder
from .topics import Action as Action, Subject as Subject, Topic as Topic
from .words import has_word as has_word, words as words
