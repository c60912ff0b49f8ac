from .answers import answers_in as answers_in, asking_test as asking_test
from .settings import exclusions_in as exclusions_in
from .suite import blocks_in as blocks_in
