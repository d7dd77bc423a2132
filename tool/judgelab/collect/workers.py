"""Work through each judge's calls: concurrently, with retries, and knowing when to give up."""

import random
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, Future, wait

from tqdm import tqdm

from judgelab.collect.design import Call
from judgelab.collect.endpoint import Endpoint
from judgelab.collect.failures import Fatal, Rejected, TooLong, Transient, Unanswered, Unreachable
from judgelab.collect.journal import Journal
from judgelab.collect.plan import Judge
from judgelab.collect.remedies import remedy
from judgelab.collect.replies import Reason, Reply

FIRST_BACKOFF = 0.5  # seconds, doubling with each retry
LONGEST_BACKOFF = 30
LONG_WAIT = 5  # seconds; a wait this long is announced
LONGEST_WAIT = 600  # a longer Retry-After is a spent quota, better resumed later
BAD_ITEMS_TO_SKIP = 4  # this many in a row, and the next call comes from elsewhere in the plan
BAD_ITEMS_TO_STOP = 8  # this many, and the fault is not with the items


class Backlog:
    """One judge's unanswered calls, shared by its worker threads."""

    def __init__(self, judge: Judge, journal: Journal) -> None:
        self.judge, self.journal = judge, journal
        self.calls = deque(journal.unanswered(judge))
        self.endpoint = Endpoint(judge)
        self.stopped = threading.Event()
        self.gave_up = False
        self.last_failure: str | None = None
        self._failing: set[str] = set()  # items that have failed since the last reply
        self._unusable: dict[str, str] = {}  # item to reason, while the judge has no answer at all
        self._lock = threading.RLock()
        self._not_before = self._announced_until = self._last_reply = 0.0

    def work(self, advance: Callable[[], object]) -> None:
        while not self.stopped.is_set():
            try:
                call = self.calls.popleft()
            except IndexError:
                return
            try:
                if reply := self._ask(call):
                    stored = self.journal.store(self.judge, call, reply)
                    advance()
                    self._note_reply(call, stored.reason)
            except Fatal as error:
                self._give_up(str(error))
            except Unanswered as error:
                self._note_failure(call, error)

    def _ask(self, call: Call) -> Reply | None:
        """The reply, or None if the judge was stopped first."""
        prompt = self.journal.prompt(self.judge, call)
        started, attempt, backoff = time.monotonic(), 0, 0.0
        while self._pause(backoff):
            try:
                return self.endpoint.ask(prompt)
            except Transient as error:
                if error.wait is not None:
                    if error.wait > LONGEST_WAIT:
                        raise Fatal(f"{error}. It asks to wait {error.wait:,.0f} s") from None
                    self._not_before = max(self._not_before, time.monotonic() + error.wait)
                    self._announce(error.wait, error)
                if attempt == self.judge.retries:
                    if isinstance(error, Unreachable) and attempt and self._last_reply < started:
                        raise Fatal(str(error)) from None
                    raise
                backoff = min(FIRST_BACKOFF * 2**attempt, LONGEST_BACKOFF) * random.uniform(0.5, 1)
                self._announce(backoff, error)
                attempt += 1
        return None

    def _pause(self, backoff: float) -> bool:
        """Sit out this call's backoff and any worker's Retry-After. False once stopped."""
        until = time.monotonic() + backoff
        while (left := max(until, self._not_before) - time.monotonic()) > 0:
            if self.stopped.wait(left):
                break
        return not self.stopped.is_set()

    def _announce(self, seconds: float, error: Transient) -> None:
        """Tell of a long wait once, however many workers meet it."""
        until = time.monotonic() + seconds
        with self._lock:
            if seconds >= LONG_WAIT and until >= self._announced_until + LONG_WAIT:
                self._announced_until = until
                _say(f"{self.judge.name} is waiting {seconds:,.0f} s after {error}.")

    def _note_reply(self, call: Call, reason: str | None) -> None:
        with self._lock:
            self._last_reply = time.monotonic()
            self._failing.clear()
            # A filter is about the item, and a study of jailbreaks meets long runs of them.
            if self._has_answered or reason is None or reason == Reason.CONTENT_FILTER:
                return
            self._unusable[call.item] = reason
            if len(self._unusable) >= BAD_ITEMS_TO_STOP:
                [(usual, _)] = Counter(self._unusable.values()).most_common(1)
                self._give_up(
                    f"its replies to {len(self._unusable)} items held no answer ({usual}). "
                    f"{remedy(usual, self.judge, self.journal.rubric)}"
                )
            self._skip_ahead(len(self._unusable))

    def _note_failure(self, call: Call, error: Unanswered) -> None:
        with self._lock:
            if not self.stopped.is_set():
                self.last_failure = f"item {call.item!r}: {error}"
            # Once these settings have worked, a rejection is about the item.
            if isinstance(error, TooLong) or (isinstance(error, Rejected) and self._has_answered):
                return
            self._failing.add(call.item)
            # The other workers' calls began before any skip, so they are no further evidence.
            if len(self._failing) >= BAD_ITEMS_TO_STOP + self.judge.concurrency - 1:
                self._give_up(f"{len(self._failing)} items in a row failed, the last with {error}")
            self._skip_ahead(len(self._failing))

    def _skip_ahead(self, n_bad_items: int) -> None:
        """Try the far end of the plan, then random places, so that bad items block no others."""
        if n_bad_items == BAD_ITEMS_TO_SKIP:
            self.calls.reverse()
        elif n_bad_items > BAD_ITEMS_TO_SKIP:
            self.calls.rotate(random.randint(0, len(self.calls)))

    @property
    def _has_answered(self) -> bool:
        return self.judge.name in self.journal.judges_with_answers

    def _give_up(self, problem: str) -> None:
        with self._lock:
            if not self.stopped.is_set():
                self.stopped.set()
                self.gave_up, self.last_failure = True, None
                _say(f"{self.judge.name} stopped: {problem}.")


def drain(backlogs: list[Backlog]) -> None:
    """Work on all backlogs at once. On Ctrl-C, store the calls in flight before raising it."""
    workers: list[Future[None]] = []

    def work(backlog: Backlog, outcome: Future[None]) -> None:
        try:
            backlog.work(progress.update)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    total = sum(len(backlog.calls) for backlog in backlogs)
    interval = 0.1 if sys.stderr.isatty() else 30  # a log needs only a line now and then
    with tqdm(total=total, unit="call", mininterval=interval, maxinterval=60) as progress:
        try:
            for backlog in backlogs:
                for _ in range(min(backlog.judge.concurrency, len(backlog.calls))):
                    outcome: Future[None] = Future()
                    # Daemons, unlike a pool's threads, let a second Ctrl-C end the process.
                    threading.Thread(target=work, args=(backlog, outcome), daemon=True).start()
                    workers.append(outcome)
            _wait_for(workers)
        finally:
            for backlog in backlogs:
                backlog.stopped.set()
            if busy := [worker for worker in workers if not worker.done()]:
                _say("Storing the calls in flight. Ctrl-C now gives them up.")
                _wait_for(busy)


def _wait_for(workers: list[Future[None]]) -> None:
    """Until all are done or one raises. In short spells, as Ctrl-C cannot end a wait on Windows."""
    busy = set(workers)
    while busy:
        done, busy = wait(busy, timeout=0.1, return_when=FIRST_EXCEPTION)
        for worker in done:
            worker.result()


def _say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
