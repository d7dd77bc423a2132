"""The next steps that several conclusions give, so that each is worded once."""

LABEL_A_SAMPLE = (
    "Have a person label a random sample: `judgelab queue` writes the sheet, and --gold reads it "
    "back."
)
GET_LABELS = "Only gold labels can settle it: draw 100 items with `judgelab queue`."
SAY_IF_RANDOM = (
    "If the labelled items were drawn at random, say so with --gold-sample random. Otherwise "
    "draw some with `judgelab queue`."
)
SAY_IF_BY_LABEL = (
    "If you labelled so many items of each true label, add --gold-sample by-label. If not, draw "
    "the items with `judgelab queue`."
)
MEND_THE_RATINGS = (
    "Mend the human ratings first: give the raters clearer instructions, and have them settle "
    "their disagreements."
)
CHANGE_THE_JUDGE = "Do not rely on it. Read its errors, then change its prompt or model."
CHECK_THE_PROMPT = "Check its prompt, and that its reply is read correctly."
ASK_BOTH_ORDERS = "Ask both orders."
ADD_ORDERED = "If the labels run from low to high, add --ordered."
