select
    *,
    'english' as reader
from stored_method_signals;
