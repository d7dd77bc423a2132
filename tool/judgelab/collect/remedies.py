"""For each reason that a judge's answers are null: the likely cause, and the setting to change."""

from judgelab.collect.plan import TOKEN_LIMITS, Judge
from judgelab.collect.replies import Reason
from judgelab.collect.rubric import Rubric


def remedy(reason: str, judge: Judge, rubric: Rubric) -> str:
    """One or two sentences, without the last full stop."""
    if reason == Reason.CONTENT_FILTER:
        return (
            "The provider's filter blocked these, so the answers that remain are not a fair "
            "sample. Turn it off or use another host, then add --ask-again content-filter"
        )
    if reason == Reason.REFUSAL:
        return "The model declines to judge these items. Choose another `model`"
    if judge.logprobs:
        return (
            "The model does not begin with a digit, perhaps because it reasons first. "
            "Set logprobs = false"
        )
    if reason == Reason.CUT_OFF:
        limit = next((key for key in TOKEN_LIMITS if key in judge.request), "max_completion_tokens")
        return (
            "The model reaches its token limit before it answers, as a reasoning model may. "
            f"Raise {limit} in the judge's request = {{…}}, and the same command asks again"
        )
    if reason == Reason.OUT_OF_SCALE:
        return (
            "The model scores outside {:g} to {:g}. Check the rubric's `scale` against its "
            "wording, or give it `levels`"
        ).format(*rubric.scale)
    if judge.response_format == "json_schema":
        return "The endpoint seems to ignore the JSON schema. Read `reply`, or try another `model`"
    return (
        "The model does not keep to the form asked for: read `reply` in the output. "
        'Set response_format = "json_schema" to have the endpoint enforce one'
    )
