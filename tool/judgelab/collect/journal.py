"""What the output file says about a plan: which calls are paid for, and what each record holds."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from judgelab.collect.design import Call, planned_calls
from judgelab.collect.failures import Fatal
from judgelab.collect.items import CARRIED, Item, ItemKey, load_items
from judgelab.collect.plan import Judge, Plan
from judgelab.collect.prompts import prompt
from judgelab.collect.replies import Reason, Reply, read_answer
from judgelab.collect.rubric import load_rubric
from judgelab.collect.storage import Line, Storage, encoded
from judgelab.collect.validation import load_toml
from judgelab.errors import InputError
from judgelab.reading.digests import digest
from judgelab.reading.text import Record
from judgelab.study import suggest

# The endpoint gave these reasons, so the stored text alone cannot overturn them.
WITHHELD = (Reason.CONTENT_FILTER, Reason.REFUSAL, Reason.CUT_OFF)


class Stored(NamedTuple):
    """What is known of a call that has a line."""

    reason: str | None
    n_answers: int  # 0 or 1; for scores, how many are not null
    ask_again: bool = False
    line_number: int | None = None


class Journal:
    """A plan with its rubric, its items and its calls, and what the file `out` holds of them.

    Nulls with the reasons in `ask_again` count as unanswered.
    """

    def __init__(self, plan_path: Path, out: Path, ask_again: Collection[str] = ()) -> None:
        reasons = [reason.value for reason in Reason]
        for reason in ask_again:
            if reason not in reasons:
                raise InputError(f"No null has the reason {reason!r}. {suggest(reason, reasons)}")
        self._ask_again = ask_again
        self.storage = Storage(out)
        plan = load_toml(Plan, plan_path)
        items_path = plan_path.parent / Path(plan.items).expanduser()
        self.rubric = load_rubric(plan.rubric, plan_path.parent, self.storage.rubric_hash())
        self.items = load_items(items_path, self.rubric, text_only=self.storage.predates_outputs())
        if problem := plan.misfit(self.rubric, len({name for name, _ in self.items})):
            raise InputError(f"{plan_path}: {problem}.")
        self.calls = planned_calls(plan, self.rubric, self.items)
        self.judges = {judge.name: judge for judge in plan.judges}

        self.stored: dict[str, dict[Call, Stored]] = defaultdict(dict)  # by judge
        self.judges_with_answers: set[str] = set()
        # Where the items file now differs from the stored lines: the carried fields in those.
        self.former_facts: dict[ItemKey, dict[str, Any]] = {}
        self._models: dict[str, str] = {}  # by judge: the model that has been answering
        self._items_file = _relative(items_path, out)
        self._has_systems = any(system for _, system in self.items)
        self._had_lower_limit = cache(
            lambda name, stored_hash: self.judges[name].had_lower_token_limit(stored_hash)
        )

    def load(self) -> None:
        """Read the stored lines, and check them against the plan."""
        for line in self.storage.lines():
            record, call = line.record, line.call
            reason, n_answers = record.get("reason"), _n_answers(record)
            again = not self._is_current(line) or reason in self._ask_again
            earlier = self.stored[line.judge].get(call)
            if earlier is None or n_answers >= earlier.n_answers:
                self.stored[line.judge][call] = Stored(reason, n_answers, again, line.number)
            if n_answers:
                self.judges_with_answers.add(line.judge)
            if record.get("model") and reason != Reason.CONTENT_FILTER and (n_answers or not again):
                self._models.setdefault(line.judge, record["model"])
            item = self.items.get(call.item_key)
            facts = {name: record[name] for name in CARRIED if name in record}
            if item and facts != item.carried:
                self.former_facts.setdefault(item.key, {}).update(facts)

    def unanswered(self, judge: Judge) -> list[Call]:
        stored = self.stored[judge.name]
        return [call for call in self.calls if call not in stored or stored[call].ask_again]

    def prompt(self, judge: Judge, call: Call) -> dict[str, Any]:
        return prompt(call, self.items[call.item_key], self.rubric, judge)

    def store(self, judge: Judge, call: Call, reply: Reply) -> Stored:
        """Write the reply's line. Raises `Fatal` if it came from another model than the rest."""
        record, storage = self._record(judge, call, reply), self.storage
        new = Stored(record.get("reason"), _n_answers(record))
        with storage.writing:
            # A filter's reply comes from no model, whichever it names.
            model = None if reply.withheld == Reason.CONTENT_FILTER else reply.model
            usual = model and self._models.setdefault(judge.name, model)
            if usual != model and not judge.mixed_models:
                storage.append(storage.other_model, encoded(record))
                raise Fatal(
                    f"the model that answers has changed from {usual!r} to {model!r}, whose "
                    f"replies are in {storage.other_model}. Give it its own judge name, or set "
                    "mixed_models = true"
                )
            old = self.stored[judge.name].get(call)
            if old is None:
                destination = storage.path
            elif new.n_answers >= old.n_answers:
                destination = storage.pending
            else:
                destination, new = storage.replaced, old._replace(ask_again=False)
            storage.append(destination, encoded(record))
            self.stored[judge.name][call] = new
            if new.n_answers:
                self.judges_with_answers.add(judge.name)
        return new

    def reread(self) -> Iterator[tuple[Line, Record]]:
        """Each line that today's rules and items file would write otherwise, and its new record."""
        for line in self.storage.lines():
            item, stored = self.items.get(line.call.item_key), self.stored[line.judge][line.call]
            if item is None or stored.line_number != line.number:
                continue
            record = line.record | item.carried
            for name in set(CARRIED) - item.carried.keys():
                record.pop(name, None)
            judge, text = self.judges.get(line.judge), record.get("reply")
            # Logprobs outrank the text, and a reply to former settings had another form.
            is_from_text = not ("logprobs" in record or stored.ask_again)
            if judge and isinstance(text, str) and is_from_text and stored.reason not in WITHHELD:
                record.pop("reason", None)
                record |= self._answer(judge, line.call, Reply(text))
            if record != line.record:
                yield line, record

    def _answer(self, judge: Judge, call: Call, reply: Reply) -> dict[str, Any]:
        judged = self.items[call.item_key].judged_text
        return read_answer(reply, self.rubric, call.axis_order, digit=judge.logprobs, judged=judged)

    def _record(self, judge: Judge, call: Call, reply: Reply) -> Record:
        item = self.items[call.item_key]
        measures: dict[str, Any] = {}
        if self.rubric.axes:
            measures["scale"] = self.rubric.scale
        if item.output is not None:
            measures["length"] = len(item.output)
        if item.answers and call.slot_a and call.slot_b:
            measures["length_a"] = len(item.answers[call.slot_a])
            measures["length_b"] = len(item.answers[call.slot_b])
        return {
            "item": call.item,
            "judge": judge.name,
            **{name: value for name, value in call._asdict().items() if value},
            **self._answer(judge, call, reply),
            **self._facts(item),
            **measures,
            "reply": reply.text,
            "model": reply.model,
            "usage": reply.usage,
            "items_file": self._items_file,
            "hashes": {
                "rubric": self.rubric.hash,
                "judge": judge.hash,
                "item": item.hash,
                "prompt": digest(self.prompt(judge, call)),
            },
        }

    def _facts(self, item: Item) -> dict[str, Any]:
        """An item's lines must agree, so its stored values and cluster hold until a rereading."""
        if item.key not in self.former_facts:
            return item.carried
        added = {name: value for name, value in item.carried.items() if name != "cluster"}
        return added | self.former_facts[item.key]

    def _is_current(self, line: Line) -> bool:
        """False for a null that the judge's new settings may mend. Other changes are refused."""
        hashes, call = line.record["hashes"], line.call
        judge, item = self.judges.get(line.judge), self.items.get(call.item_key)

        def refusal(change: str) -> InputError:
            return InputError(
                f"{self.storage.path}, line {line.number}: {change} since this answer was "
                "collected. Undo the change, or collect into another --out."
            )

        if hashes["rubric"] != self.rubric.hash:
            raise refusal("the rubric has changed")
        if bool(call.system) != self._has_systems:
            raise refusal("the items have gained or lost `system`")
        if item and hashes["item"] != item.hash:
            raise refusal(f"the text of item {call.item!r} has changed")
        if judge and hashes["judge"] != judge.hash:
            if self._had_lower_limit(judge.name, hashes["judge"]):
                if line.record.get("reason") == Reason.CUT_OFF:
                    return False
            elif _n_answers(line.record):
                raise refusal(f"the model or request settings of judge {judge.name!r} have changed")
            else:
                return False
        if judge and item and hashes["prompt"] != digest(self.prompt(judge, call)):
            raise refusal(f"the prompt for item {call.item!r} has changed")
        return True


def _n_answers(record: Record) -> int:
    if isinstance(scores := record.get("scores"), dict):
        return sum(score is not None for score in scores.values())
    return int(record.get("label", record.get("verdict")) is not None)


def _relative(items: Path, out: Path) -> str | None:
    """The way from the output's folder to the items file. None across Windows drives."""
    try:
        return Path(os.path.relpath(items.resolve(), out.resolve().parent)).as_posix()
    except ValueError:
        return None
