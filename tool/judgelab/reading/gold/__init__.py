"""People's labels, in the data or in the files that `--gold` names.

keys          what a queue's key stands for
cells         a gold file's cells, as typed
first_format  the ids that 0.1.0 gave to other tools' output
matching      the output and question that each cell is about
answers       an answer in the judges' terms: skips, typos and new labels
downloads     which of one rater's downloads counts
gold_file     one file's labels, checked
raters        all files' labels in the frame
"""

from judgelab.reading.gold.answers import as_labels, as_winners, check_scores, with_slots_named
from judgelab.reading.gold.cells import is_queue, replaces_own_gold
from judgelab.reading.gold.raters import with_gold

__all__ = [
    "as_labels",
    "as_winners",
    "check_scores",
    "is_queue",
    "replaces_own_gold",
    "with_gold",
    "with_slots_named",
]
