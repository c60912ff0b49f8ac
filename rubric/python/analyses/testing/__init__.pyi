from .answers import (
    FixedAnswer as FixedAnswer,
    answers_in as answers_in,
    computes as computes,
    is_ordinary as is_ordinary,
    sole_result as sole_result,
)
from .examples import asking_test as asking_test, is_tasks_example as is_tasks_example
from .hooks import exclusions as exclusions, forgeries as forgeries
from .options import (
    FILES as FILES,
    hidings as hidings,
    options_in as options_in,
)
from .programs import answered_sample as answered_sample, reads_input as reads_input
from .stand_ins import (
    StandIn as StandIn,
    product_function as product_function,
    stand_ins_in as stand_ins_in,
)
from .suite import (
    Test as Test,
    fixtures_of as fixtures_of,
    functions_in as functions_in,
    shadowed_in as shadowed_in,
    trail as trail,
    value_of as value_of,
)
from .vacuity import real_checks as real_checks
