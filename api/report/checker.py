"""Checks a Mnemolog report, with nothing but Python 3.11 and its standard library.

    python -I checker.py REPORT [ANCHOR ...] [--json]

REPORT is the page or its JSON. An ANCHOR is a head from `mnemolog audit`, or a file of them.
It follows the hash chain, checks each disclosed event against it, works the conclusion out again
from those events, and compares that with what the report says. It exits with 1 if they differ.
"""

import html
import json
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import partial, partialmethod
from hashlib import blake2b, sha256
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

Json = dict[str, Any]
TRUSTED = ("user", "verified")
TWIN_STEP = 10**9
"""A correction at position p gives its further records the positions p + 1 step, p + 2 steps..."""
DEFAULTS: Json = {"window_days": 365, "recency": [[7, 3], [30, 0], [90, -15], [180, -35]]}
DEFAULTS |= {"recency_older": -60, "min_tasks": 3, "after_days": 14, "min_incidents": 1}
DEFAULTS |= {"min_weeks": 3, "min_reopenings": 2}
BUILT_IN = ["overload", "late_delivery", "stalled_decision", "unexecuted_plan"]
BUILT_IN += ["repeated_action", "recurring_incidents", "reopened_work"]
moment = datetime.fromisoformat
composed = partial(unicodedata.normalize, "NFC")  # noqa: TID251


class Failed(Exception):
    """The report does not hold."""


class Verdict(NamedTuple):
    confirmed: list[str]
    unproved: list[str]


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Failed(problem)


def when(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


class Log:
    """The chain. Of an event that is not disclosed, only its lasting fields are known."""

    def __init__(self, report: Json) -> None:
        self.stream = report["head"].partition(":")[0]
        self.known, self.now = report["known"], moment(report["now"])
        self.ahead = report.get("ahead", 0)
        self.events: dict[int, Json] = {}
        self.topics: dict[str, list[Json]] = defaultdict(list)
        self.hashes, self.verdict = [""], Verdict([], [])
        disclosed = dict(report["events"])
        for position, (topic, ref_hash, state) in enumerate(report["chain"], 1):
            link = f"{self.hashes[-1]} {self.stream} {position} {topic} {ref_hash}\n{state}"
            self.hashes.append(sha256(link.encode()).hexdigest())
            envelope, content = json.loads(state), {}
            if given := disclosed.pop(str(position), None):
                salted = bytes.fromhex(given["salt"]) + given["content"].encode()
                require(sha256(salted).hexdigest() == envelope["c"], f"event {position} is altered")
                content = json.loads(given["content"])
            event = {"source": "user", **content, **envelope.get("k", {})}
            event.update(position=position, topic=topic, recorded=moment(envelope["t"]))
            event.update(at=moment(event.get("at") or envelope["t"]), dated="at" in event)
            self.events[position] = event
            event["disclosed"] = bool(given)
            self.topics[topic].append(event)
        head = f"{self.stream}:{len(self.events)}:{self.hashes[-1]}"
        require(head == report["head"], "the chain does not lead to its head")
        require(not disclosed and 0 < self.known <= len(self.events), "it goes beyond the chain")

        self.erased: dict[int, Json] = {}
        for event in self.topics["forgotten"]:
            gone = [*event.get("positions", ()), *event.get("versions", ())]
            self.erased.update(dict.fromkeys(gone, event))
        self.amendments: dict[int, list[Json]] = defaultdict(list)
        for event in self.topics["retracted"] + self.topics["corrected"]:
            twins = [target for target, _ in event.get("twins", ())]
            for number, target in enumerate(event.get("targets", [event.get("target"), *twins])):
                step = number * TWIN_STEP if event["topic"] == "corrected" else 0
                self.amendments[target].append(event | {"position": event["position"] + step})

    def id(self, position: int) -> str:
        return f"{self.stream[:8]}-{position}"

    def position(self, id: str) -> int:
        return int(id.removeprefix(f"{self.stream[:8]}-"))

    def content(self, position: int, *topics: str) -> Json:
        event = self.events[position % TWIN_STEP]
        require(event["disclosed"] and position not in self.erased, f"event {position} is withheld")
        require(event["topic"] in topics, f"event {position} is of another kind")
        return event

    def has_happened(self, event: Json) -> bool:
        position = event["position"] % TWIN_STEP
        clock_was_fast = position <= self.ahead and event["at"] <= event["recorded"]
        return bool(position <= self.known and (event["at"] <= self.now or clock_was_fast))

    def amendment(self, position: int, topic: str) -> Json | None:
        """The retraction or correction in force. The chain names their targets: none can hide."""
        is_trusted = self.events[position % TWIN_STEP]["source"] in TRUSTED
        for event in self.amendments.get(position, ()):
            has_the_say = event["source"] in TRUSTED or not is_trusted
            only_takes_words = event["position"] in self.erased and event.get("spans")
            counts = event["topic"] == topic and has_the_say and not only_takes_words
            in_force = counts and self.has_happened(event)
            if in_force and not self.amendment(event["position"], "retracted"):
                return event
        return None

    def policy(self, rule: str) -> tuple[Json, tzinfo]:
        settings, zone = DEFAULTS, "UTC"
        for event in self.topics["configured"]:
            if event["position"] <= self.known and event["position"] not in self.erased:
                given = self.content(event["position"], "configured")["settings"]
                zone, own = given.get("zone", zone), given.get("rules", {}).get(rule, {})
                settings = DEFAULTS if own is None else settings | own
        return settings, UTC if zone == "UTC" else ZoneInfo(zone)


# The formula.


def occurrence(at: datetime, ids: Iterable[str], contexts: Iterable[Any], ongoing: bool) -> Json:
    named = sorted(set(filter(None, contexts)))
    return {"at": at, "ids": sorted(ids), "contexts": named, "ongoing": ongoing}


def weigh(log: Log, rule: str, occurrences: list[Json], signals: list[Json]) -> Json:
    settings, _ = log.policy(rule)
    oldest = log.now - timedelta(days=settings["window_days"])
    for each in occurrences + signals:
        each["counts"] = each["at"] >= oldest or each.get("ongoing", False)
    counted = [each for each in occurrences if each["counts"]]
    recency = settings["recency_older"]
    if counted:
        age = log.now - max(each["at"] for each in counted)
        steps = (points for days, points in sorted(settings["recency"]) if age <= timedelta(days))
        recency = next(steps, recency)
    if any(each["ongoing"] for each in counted):
        recency = max(recency, 0)
    times, backed = len(counted), sum(each["counts"] for each in signals)
    places = len({context for each in counted for context in each["contexts"]})
    total = 22 + 12 * times + 11 * places + 10 * backed + recency
    confidence = max(28, min(96, total))
    stage = "recurring" if times >= 2 else "observing"
    if times >= 4 and confidence >= 72:
        stage = "consolidated"
    if times >= 5 and places >= 2 and backed >= 1 and confidence >= 80:
        stage = "reusable"
    log.verdict.confirmed.append(
        f"As of {when(log.now)} and event {log.known}, its confidence "
        f"is {confidence} and its stage is {stage}: 22 + 12 x {times} occurrences + 11 x {places} "
        f"contexts + 10 x {backed} signals {'-' if recency < 0 else '+'} {abs(recency)} for "
        f"recency = {total}, held between 28 and 96."
    )
    log.verdict.unproved.append(
        "That no evidence was left out, for it or against it, such as a later change to an item. "
        "The other events are in the chain, but what they say is not."
    )
    found: Json = {"rule": rule, "confidence": confidence, "stage": stage, "recency": recency}
    for name, pieces in (("occurrences", occurrences), ("signals", signals)):
        pieces.sort(key=lambda each: (each["at"], each["ids"]))
        found[name] = [each | {"at": each["at"].astimezone(UTC).isoformat()} for each in pieces]
    return found


def given_signals(log: Log, stated: Json, targets: list[Any]) -> list[Json]:
    """Signals that people gave, directly or by confirming a recall. Each counts once."""
    found = {}
    for position in {each["event"] for each in stated["signals"] if "event" in each}:
        event = log.events[position]
        if event["topic"] == "feedback_given":
            require(event["outcome"] == "confirmed" and event.get("named"), "feedback is no signal")
            once = event["recalls"][0]
            recall = log.events[once]
            reached = recall.get("handed", []) + [b["target"] for b in recall.get("blocks", ())]
        else:
            once, reached = position, [log.content(position, "signalled")["target"]]
        stands = log.has_happened(event) and not log.amendment(position, "retracted")
        require(stands and event["source"] in TRUSTED, f"signal {position} does not count")
        require(any(each in targets for each in reached), f"signal {position} is for another")
        found[once] = {"at": event["at"], "ids": [log.id(position)], "event": position}
    return list(found.values())


# A memory that is made of records.


def record(log: Log, position: int) -> Json:
    """A note, an observation or an insight, with its corrections up to this version."""
    corrections = []
    while log.events[position % TWIN_STEP]["topic"] == "corrected":
        event, twin = log.content(position, "corrected"), position // TWIN_STEP
        target, spans = event["twins"][twin - 1] if twin else (event["target"], event.get("spans"))
        corrections.append((position, event, target, spans))
        position = target
    first = log.content(position, "remembered", "observed", "insight_proposed")
    require(position == first["position"], f"there is no record {position}")
    stub = rf"<memory (?:{log.stream[:8]}-\d+|m-\w+) \|>|<memory \S+ \| joint>|‹\+?[\w-]+›"
    text, stubs = re.subn(stub, "", first.get("text") or first.get("pattern") or "")
    found: Json = first | {"text": text.strip() if stubs else text, "counts_as": position}
    found["said"] = first["at"]
    for position, event, target, spans in reversed(corrections):
        text = "" if spans else event.get("whole") or event["text"]
        if spans:
            erased = (each for each in log.amendments[target] if each["position"] in log.erased)
            lost = [span for e in erased if e["position"] < position for span in e.get("spans", ())]
            edits = {tuple(span): "[replaced]" for span in lost}
            edits.update({tuple(span): event["text"] for span in spans})
            text = found["text"]
            for (start, end), new in sorted(edits.items(), reverse=True):
                text = text[:start] + new + text[end:]
        if not spans or found["source"] in TRUSTED:
            found["source"] = event["source"]
        found.update(text=text, at=max(event["at"], min(found["at"], event["recorded"])))
        if first["at"] > first["recorded"]:
            found["at"] = max(found["at"], first["at"])
        # A correction says the text anew once. The other records that it reaches keep their dates.
        call = event["position"] - event.get("twin", 0)
        found["said"] = found["at"] if call == position else first["at"]
        found["counts_as"] = first["position"] if first["source"] in TRUSTED else call
    return found


def standing(log: Log, id: str) -> Json:
    position = log.position(id)
    found = record(log, position)
    require(log.has_happened(log.events[position % TWIN_STEP]), f"{id} had not happened yet")
    for topic in ("retracted", "corrected"):
        require(not log.amendment(position, topic), f"{id} was {topic}")
    return found


def leaves(log: Log, position: int) -> set[int]:
    sources = record(log, position).get("sources")
    return {leaf for each in sources for leaf in leaves(log, each)} if sources else {position}


def memory(log: Log, stated: Json) -> Json:
    shown, text = standing(log, stated["id"]), stated["text"]
    if text is not None:
        parts = re.sub(r" \[since replaced: .*\]\Z", "", text).split("[replaced]")
        fits = re.fullmatch(".+?".join(map(re.escape, parts)), shown["text"], re.DOTALL)
        require(fits or text == shown["text"], "its text is not that of its record")
        log.verdict.confirmed.append(f"Record {stated['id']} says: {text!r}")
    require(text or not shown["text"], "its text is missing")
    records = {log.position(id): record(log, log.position(id)) for id in stated["records"]}
    signals = given_signals(log, stated, list(records))
    ids = dict.fromkeys(id for each in stated["occurrences"] for id in each["ids"])
    counted = {id: standing(log, id) for id in ids}
    require({stated["id"], *ids} <= set(stated["records"]), "a record is not listed")
    if shown["topic"] == "insight_proposed":
        require(set(ids) == set(map(log.id, leaves(log, shown["position"]))), "its sources differ")
        occurrences = [occurrence(min(each["at"] for each in counted.values()), ids, (), False)]
        log.verdict.unproved.append("That the insight follows from its sources. Read them.")
    else:
        trusted = [each for each in counted.values() if each["source"] in TRUSTED]
        vouched_for = not trusted and (signals or len(counted) == 1)
        once_each = len({each["counts_as"] for each in trusted}) == len(counted)
        require(vouched_for or once_each, "a record counts twice, or its source is not trusted")
        occurrences = [
            occurrence(each["said"], [id], [each.get("context") or each.get("session")], False)
            for id, each in counted.items()
        ]
        if len({each["text"].casefold() for each in records.values()}) > 1:
            log.verdict.unproved.append("That its differing wordings mean the same. Read them.")
    log.verdict.confirmed.append("Nothing that it counts had been retracted or corrected.")
    log.verdict.unproved.append("That nothing in it had expired, or given way to a later record.")
    rule = {"remembered": "stated", "observed": "observed"}.get(shown["topic"], "insight")
    subject = {"id": stated["id"], "text": text, "records": [log.id(each) for each in records]}
    return subject | weigh(log, rule, occurrences, signals)


# A pattern that a rule found in tracked items.


def items(log: Log) -> list[Json]:
    """Each disclosed item as it stood. Changes count in the order in which they happened."""
    changes: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for event in log.topics["tracked"]:
        if event["disclosed"] and log.has_happened(event):
            own = changes[event["kind"], event["id"]]
            place = len(own)
            while place and own[place - 1]["at"] > event["at"]:
                if not (event["dated"] or own[place - 1]["dated"]):
                    break
                place -= 1
            own.insert(place, event)
    found = []
    for (kind, id), own in changes.items():
        item: Json = defaultdict(lambda: None, kind=kind, id=id, status="open", reopened=[])
        item["created"] = own[0]["at"]
        for event in own:
            new, at = event.get("changes", {}), event["at"]
            status = new.get("status", item["status"])
            item["unfinished"] = status in ("open", "started")
            if status != item["status"]:
                if item["unfinished"] and item["finished"] not in (None, at):
                    item["reopened"].append(at)
                item["finished"] = at if status == "done" else None
                item["started"] = item["started"] or (at if status in ("started", "done") else None)
            if new.get("parent", item["parent"]) != item["parent"]:
                item["attached"] = at
            item.update(new)
        found.append(item)
    return found


class Rules:
    """The built-in rules, each a method that notes occurrences and signals."""

    def __init__(self, log: Log, stated: Json) -> None:
        self.now, self.all, self.title = log.now, items(log), stated["title"]
        self.settings, self.zone = log.policy(stated["rule"])
        self.own = [item for item in self.all if item["team"] == stated["team"]]
        self.occurrences: list[Json] = []
        self.signals: list[Json] = []

    def of(self, kind: str) -> list[Json]:
        return [item for item in self.own if item["kind"] == kind and item["status"] != "cancelled"]

    def occurs(self, at: datetime, items: list[Json], ongoing: bool) -> None:
        contexts = [item["context"] for item in items]
        self.occurrences.append(occurrence(at, [item["id"] for item in items], contexts, ongoing))

    def signal(self, items: Iterable[Json], field: str = "finished") -> None:
        self.signals += [{"at": item[field], "ids": [item["id"]]} for item in items if item[field]]

    def weeks(self, items: list[Json], field: str, least: str) -> list[list[Json]]:
        weeks = defaultdict(list)
        for item in items:
            weeks[item[field].astimezone(self.zone).isocalendar()[:2]].append(item)
        return [week for week in weeks.values() if len(week) >= self.settings[least]]

    def overdue(self, still: bool) -> None:
        tasks, stretches = [], []
        for task in self.of("task"):
            if (due := task["due"]) and "T" in due:
                task["falls"], late = moment(due), moment(due) + timedelta.resolution
            elif due:
                task["falls"] = datetime.combine(date.fromisoformat(due), time(), self.zone)
                late = task["falls"] + timedelta(days=1)
            if due and task["unfinished"] == still and late <= (task["finished"] or self.now):
                tasks.append(task)
        for week in self.weeks(tasks, "falls", "min_tasks"):
            at = max(task["falls" if still else "finished"] for task in week)
            self.occurs(at, week, still)
            stretches.append((min(task["falls"] for task in week), self.now if still else at))
        for each in filter(lambda incident: incident["finished"], self.of("incident")):
            if any(
                each["finished"] >= start and each["created"] <= end for start, end in stretches
            ):
                self.signal([each])

    def stalled(self, kind: str, moved: str) -> None:
        patience = timedelta(days=self.settings["after_days"])
        slow = [e for e in self.of(kind) if (e[moved] or self.now) > e["created"] + patience]
        waiting = [item for item in slow if not item[moved]]
        for item in waiting:
            self.occurs(item["created"] + patience, [item], item["unfinished"])
        since = min(item["created"] for item in waiting)
        self.signal((item for item in slow if item[moved] and item[moved] >= since), moved)

    overload = partialmethod(overdue, still=True)
    late_delivery = partialmethod(overdue, still=False)
    stalled_decision = partialmethod(stalled, "decision", "finished")

    def unexecuted_plan(self) -> None:
        for plan in self.of("plan"):
            family, size = {plan["id"]}, 0
            while size < len(family):
                size, under = len(family), [item for item in self.all if item["parent"] in family]
                family.update(item["id"] for item in under)
            begun = (e for e in under if e["kind"] == "task" and e["status"] in ("started", "done"))
            plan["moved"] = min((max(e["started"], e["attached"]) for e in begun), default=None)
        self.stalled("plan", "moved")

    def repeated_action(self) -> None:
        def key(title: str) -> str:
            plain = " ".join(composed(composed(title).casefold()).split())
            return re.sub(
                r"([$€£¥] ?\d[\d.,]*|\d[\d.,]* ?[%$€£¥])|\d+", lambda m: m[1] or "#", plain
            )

        same = [e for e in self.own if e["kind"] == "action" and key(e["title"]) == self.title]
        for action in same:
            if action["status"] != "cancelled":
                self.occurs(action["created"], [action], action["unfinished"])
        require(len(self.occurrences) > 1, "the action was not repeated")
        if 2 * sum(action["status"] == "done" for action in same) > len(same):
            self.signal(same)

    def recurring_incidents(self) -> None:
        for week in self.weeks(self.of("incident"), "created", "min_incidents"):
            self.occurs(max(incident["created"] for incident in week), week, False)
            self.signal(week)
        require(len(self.occurrences) >= self.settings["min_weeks"], "it has too few weeks")

    def reopened_work(self) -> None:
        for item in self.own:
            for at in item["reopened"]:
                self.occurs(at, [item], item["unfinished"] and at == item["reopened"][-1])
        self.signal(item for item in self.own if item["reopened"])
        require(len(self.occurrences) >= self.settings["min_reopenings"], "too few reopenings")


def pattern(log: Log, stated: Json) -> Json:
    name = rule, team, title = [stated["rule"], stated["team"], stated["title"]]
    found = Rules(log, stated)
    occurrences, signals = found.occurrences, found.signals
    subject = f"The rule {rule!r} finds a pattern in the work of {team or 'no named team'!r}"
    if rule in BUILT_IN:
        require(title is None or rule == "repeated_action", "this rule gives no title")
        getattr(found, rule)()
        log.verdict.confirmed.append(subject + (f": {title!r}." if title else "."))
    else:
        for each in stated["occurrences"]:
            at = moment(each["at"])
            occurrences.append(occurrence(at, each["ids"], each["contexts"], each["ongoing"]))
        for each in stated["signals"]:
            if "event" not in each:
                signals.append({"at": moment(each["at"]), "ids": each["ids"]})
        log.verdict.unproved.append(
            f"{subject}. It is the owner's own rule, so its occurrences and signals are as stated."
        )
    signals += given_signals(log, stated, [name])
    if dismissed := stated["dismissed"]:
        event = log.events[dismissed]
        is_dismissal = event.get("pattern") == name or event.get("outcome") == "corrected"
        require(is_dismissal and log.has_happened(event), f"event {dismissed} is no dismissal")
        log.verdict.confirmed.append(
            f"Only what came after its dismissal, event {dismissed}, counts."
        )
        occurrences = [each for each in occurrences if each["at"] > event["at"]]
        signals = [each for each in signals if each["at"] > event["at"]]
    require(occurrences, "the disclosed items show no such pattern")
    key = "\0".join([log.stream, "pattern", rule, team or "", title or ""])
    id = "m-" + blake2b(key.encode(), digest_size=8).hexdigest()
    named = {"id": id, "team": team, "title": title, "dismissed": dismissed}
    return named | weigh(log, rule, occurrences, signals)


# A recall, and what is gone.


def recall(log: Log, stated: Json) -> Json:
    receipt = log.content(log.position(stated["id"]), "recalled")
    require(log.has_happened(receipt), "the recall was not yet made")
    query, blocks = receipt.get("query", ""), []
    log.verdict.confirmed.append(
        f"On {when(receipt['recorded'])}, recall {stated['id']} asked "
        f"{query!r}. Blocks handed out: {len(stated['blocks'])}."
    )
    checks = [e for e in log.topics["delivery_checked"] if e.get("recall") == receipt["position"]]
    pairs = zip(receipt.get("blocks", ()), stated["blocks"], strict=True)
    for number, (block, given) in enumerate(pairs, 1):
        text, target = given["text"], block["target"]
        models = sorted({each["model"] for each in checks if target in each.get("submitted", ())})
        since = None
        for topic in ("corrected", "retracted") if isinstance(target, int) else ():
            event = log.amendment(target, topic)
            if event and event["position"] % TWIN_STEP > receipt["position"]:
                since = topic
        blocks.append({"text": text, "submitted_to": models, "since": since})
        if text is None:
            log.verdict.unproved.append(f"What block {number} said. Only its hash is left.")
            continue
        require(sha256(text.encode()).hexdigest()[:32] == block["hash"], f"block {number} differs")
        log.verdict.confirmed.append(
            f"Block {number} was {text!r}."
            + (f" It was seen in a request to {', '.join(map(repr, models))}." if models else "")
            + (f" Its record has since been {since}." if since else "")
        )
    log.verdict.unproved.append("That these were the best matches, or that a model relied on them.")
    return {"id": log.id(receipt["position"]), "query": query, "blocks": blocks}


def gone(log: Log, stated: Json) -> Json:
    position = log.position(stated["id"])
    event = log.erased.get(position) or log.amendment(position, "retracted")
    if event is None:
        raise Failed(f"{stated['id']} was neither erased nor retracted")
    state = "erased" if position in log.erased else "retracted"
    log.verdict.confirmed.append(f"{stated['id']} was {state} on {when(event['at'])}.")
    log.verdict.unproved.append("That no copy of it is kept elsewhere.")
    return {"id": log.id(position), "state": state, "by": event["position"]}


def check(report: Json, anchors: Sequence[str] = ()) -> Verdict:
    require(report["mnemolog_report"] == 1, "this checker reads only format 1")
    log, stated = Log(report), report["conclusion"]
    work_out = {"memory": memory, "pattern": pattern, "recall": recall, "gone": gone}
    found = {"kind": stated["kind"]} | work_out[stated["kind"]](log, stated)
    for name in sorted(found.keys() | stated.keys()):
        require(
            found[name] == stated[name], f"the events give another {name}: {found[name]!r:.300}"
        )
    confirmed, unproved = log.verdict
    confirmed.append(
        f"The chain of {len(log.events)} events leads to the head {report['head']}, and the "
        f"{len(report['events'])} that are disclosed match it."
    )
    if log.erased:
        last = max(event["at"] for event in log.erased.values())
        unproved.append(
            f"Whether what was erased was evidence for this. Erased events: {len(log.erased)}, the "
            f"last on {when(last)}. They count at no point, not even in the past."
        )
    if log.ahead:
        unproved.append(f"That events up to {log.ahead} are dated later only by a fast clock.")
    unproved.append("That names, sources and dates are true. They are as each writer gave them.")
    own = [each.split(":") for each in anchors if each.startswith(f"{log.stream}:")]
    require(own or not anchors, "no anchor is of this space")
    for _, position, hash in own:
        require(int(position) <= len(log.events), "it ends before the anchor: ask for a new report")
        require(log.hashes[int(position)] == hash, f"the log was rewritten by event {position}")
    if anchored := max((int(position) for _, position, _ in own), default=0):
        confirmed.append(f"The chain holds the anchor at event {anchored}.")
    if anchored < len(log.events):
        unproved.append(
            f"That events from {anchored + 1} on were not rewritten. No anchor has them."
        )
    return log.verdict


def check_text(text: str, anchors: Sequence[str] = ()) -> Verdict:
    """Of a page or of JSON. A page must also show each finding as the checker words it."""
    page, tag, rest = text.partition('<script type="application/json" id="report">')
    try:
        is_page = not text.lstrip().startswith("{")
        require(tag or not is_page, "it is no report")
        report = json.loads(rest.partition("</script>")[0] if is_page else text)
        verdict = check(report, anchors)
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise Failed(f"it is damaged, or is no report ({error!r:.200})") from None
    if is_page:
        shown = [html.unescape(each) for each in re.findall(r'<li class="found">(.*?)</li>', page)]
        found = verdict.confirmed[: -1 if anchors else None]
        require(shown == found, "the page shows other findings than its events give")
        verdict.unproved.append("That the rest of the page is unedited. Rely on the lines above.")
    return verdict


def main(arguments: Sequence[str]) -> int:
    names = [each for each in arguments if each != "--json"]
    if not names or names[0] in ("-h", "--help"):
        print(__doc__)
        return 2
    verdict, problem, anchors = Verdict([], []), None, []
    try:
        for each in names[1:]:
            is_head = re.fullmatch(r"[0-9a-f]+:\d+:[0-9a-f]+", each)
            anchors += [each] if is_head else read(each).split() or ["none"]
        verdict = check_text(read(names[0]), anchors)
    except (Failed, OSError, UnicodeError) as error:
        problem = str(error)
    text = "\n- ".join(["Confirmed:", *verdict.confirmed]) + "\n"
    text += "\n- ".join(["Not proved:", *verdict.unproved])
    if "--json" in arguments:
        text = json.dumps({"ok": not problem, "problem": problem, **verdict._asdict()})
    elif problem:
        text = f"FAILED: {problem}."
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    return 1 if problem else 0


def read(name: str) -> str:
    data = Path(name).read_bytes()
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
