"""`judgelab collect`: run, preview or reread a plan, and say where things stand."""

import json
import shlex
import sys
from collections import Counter
from contextlib import ExitStack, nullcontext
from pathlib import Path

from judgelab.collect.design import Call
from judgelab.collect.journal import Journal
from judgelab.collect.plan import Judge
from judgelab.collect.remedies import remedy
from judgelab.collect.replies import Reason
from judgelab.collect.rubric import Rubric
from judgelab.collect.storage import encoded
from judgelab.errors import InputError, printable
from judgelab.reading.text import Record
from judgelab.study import quoted

DONE, UNANSWERED, INTERRUPTED = 0, 1, 130
BYTES_PER_TOKEN = 4  # the usual rule of thumb for English


def run(journal: Journal) -> int:
    from judgelab.collect.workers import Backlog, drain  # the SDK takes a second to import

    out, interrupted, backlogs = journal.storage.path, False, []
    with journal.storage.locked(), ExitStack() as stack:
        journal.load()
        journal.storage.append(out, b"")  # a file that cannot be written must not cost a call
        for judge in filter(journal.unanswered, journal.judges.values()):
            backlogs.append(Backlog(judge, journal))
            stack.callback(backlogs[-1].endpoint.close)
        try:
            if backlogs:
                drain(backlogs)
        except KeyboardInterrupt:
            interrupted = True

    left = _print_standing(journal)
    given_up = {backlog.judge.name for backlog in backlogs if backlog.gave_up}
    for judge in journal.judges.values():
        if judge.name not in given_up:
            _print_remedies(journal, judge)
    for backlog in backlogs:
        if backlog.last_failure:
            print(f"{backlog.judge.name} last failed on {backlog.last_failure}.", file=sys.stderr)
    if left:
        print(f"Calls still unanswered: {left:,}. The same command asks for only those.")
    elif not given_up:
        print(f"Next: {_report_command(out, journal.rubric)}")
    if interrupted:
        return INTERRUPTED
    return UNANSWERED if left or given_up else DONE


def preview(journal: Journal) -> int:
    """Print the first item's prompts, and the calls and tokens to come. Writes nothing."""
    journal.load()
    for call in journal.calls:
        if (call.item_key, call.run) != (journal.calls[0].item_key, 1):
            break
        askers: dict[str, list[str]] = {}
        for judge in journal.judges.values():
            askers.setdefault(_printable_prompt(journal, judge, call), []).append(judge.name)
        about = ", ".join(f"{name} {value!r}" for name, value in call._asdict().items() if value)
        for prompt, names in askers.items():
            print(f"=== {about}; for {quoted(names)}\n{prompt}\n")
    total_tokens = 0.0
    for judge in journal.judges.values():
        unanswered = journal.unanswered(judge)
        tokens = sum(_prompt_tokens(journal, judge, call) for call in unanswered)
        total_tokens += tokens
        print(f"{judge.name} at {judge.base_url} with {json.dumps(judge.parameters)}")
        print(f"  {len(unanswered):,} calls, about {_two_figures(tokens):,} input tokens")
    left = _print_standing(journal)
    print(
        f"Calls to make: {left:,}, with about {_two_figures(total_tokens):,} input tokens, into "
        f"{journal.storage.path}. Replies and reasoning cost more. Nothing was sent."
    )
    return DONE


def reread(journal: Journal, *, dry_run: bool) -> int:
    """Read the stored replies again, and bring the items' facts up to date. Makes no call."""
    storage, out = journal.storage, journal.storage.path
    if not out.exists():
        raise InputError(f"{out}: no stored replies to read again. Name their file with --out.")
    with nullcontext() if dry_run else storage.locked():
        journal.load()
        changed = list(journal.reread())
        if changed and not dry_run:
            storage.replace({(line.judge, line.call): encoded(new) for line, new in changed})
    changes = Counter((line.judge, _outcome(line.record), _outcome(new)) for line, new in changed)
    for (judge, old, new), count in changes.items():
        if old != new:
            print(f"{judge}: {count:,} from {old} to {new}")
    if dry_run or not changed:
        print(f"Lines to change: {len(changed):,}. Nothing was sent or written.")
    else:
        print(f"Lines changed: {len(changed):,}. The old ones are in {storage.replaced}.")
    return DONE


def _report_command(out: Path, rubric: Rubric) -> str:
    """With what the records alone cannot tell the report."""
    words = ["judgelab", "report", str(out), "--out", "report"]
    if rubric.axes and rubric.scale != (0, 1):
        words += ["--scale", *(f"{end:.15g}" for end in rubric.scale)]
    if rubric.labels:
        words += ["--labels", *rubric.labels]
    if rubric.ordered:
        words.append("--ordered")
    return shlex.join(words)


def _printable_prompt(journal: Journal, judge: Judge, call: Call) -> str:
    prompt = journal.prompt(judge, call)
    parts = [f"--- {message['role']}\n{message['content']}" for message in prompt["messages"]]
    if "response_format" in prompt:
        parts.append(f"--- response_format\n{json.dumps(prompt['response_format'])}")
    return printable("\n".join(parts))


def _prompt_tokens(journal: Journal, judge: Judge, call: Call) -> float:
    messages = journal.prompt(judge, call)["messages"]
    return sum(len(message["content"].encode()) for message in messages) / BYTES_PER_TOKEN


def _two_figures(number: float) -> int:
    return round(float(f"{number:.2g}"))


def _outcome(record: Record) -> str:
    if "reason" in record:
        return f"null ({record['reason']})"
    return json.dumps(record.get("scores") or record.get("label") or record.get("verdict"))


def _print_standing(journal: Journal) -> int:
    """Print a line for each judge, and return the number of calls left."""
    calls = journal.calls
    for name in journal.judges:
        stored = journal.stored[name]
        reasons = Counter(stored[call].reason for call in calls if call in stored)
        nulls = "".join(
            f"; {n:,} with a null ({reason})" for reason, n in reasons.items() if reason
        )
        print(f"{name}: {reasons.total():,} of {len(calls):,} calls stored{nulls}")
    if journal.former_facts:
        names = sorted({name for name, _ in journal.former_facts})
        print(
            f"The category, cluster, gold or meta of {quoted(names, 5)} has changed in the items "
            f"file. {journal.storage.path} keeps the old values until you run with --reread.",
            file=sys.stderr,
        )
    return sum(len(journal.unanswered(judge)) for judge in journal.judges.values())


def _print_remedies(journal: Journal, judge: Judge) -> None:
    """For any filtered item, and for a reason that accounts for half of the judge's lines."""
    reasons = Counter(stored.reason for stored in journal.stored[judge.name].values())
    for reason, count in reasons.items():
        if reason and (reason == Reason.CONTENT_FILTER or count >= reasons.total() / 2):
            advice = remedy(reason, judge, journal.rubric)
            print(f"{judge.name}, {reason}: {advice}.", file=sys.stderr)
