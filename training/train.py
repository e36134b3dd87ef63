"""Fits the adapter and its heads: `python -m training.train`."""

import argparse
import random
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from mnemolog.infrastructure.models.embedders.adapter import ADAPTER
from training.examples import Exchange, Person, head_labels, lives, people_of_threads, questioner
from training.heads import refit_heads
from training.package import write_adapter

BASE = "sentence-transformers/all-MiniLM-L6-v2"
BASE_COMMIT = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
HEADS = ("need", "lasting", "personal")
SEED = 7
RANK = 32
LEARNING_RATE = 1.2e-3
HEAD_LEARNING_RATE = 1e-2
WARM_UP_STEPS = 30
COOL_DOWN = 0.5
# The whole change fits the training data too closely: general search is better with a part of it.
SHARE_KEPT = 0.6
MAX_TOKENS = 96
TOKENS_AT_ONCE = 400

SUBJECTS_IN_A_BATCH = 6
MINED_IN_A_BATCH = 6
LONE_QUESTIONS_IN_A_BATCH = 3
MINED_FROM_THE_BEST = 12
REPLIES_KEPT = 0.5
# Shorter ones, such as "Noted.", are alike whatever the subject.
SHORTEST_REPLY = 20
SCALE = 18
# A look-alike is on the topic, so it need only rank a little below a true statement.
LOOK_ALIKE_ALLOWANCE = 0.15
STATEMENT_WEIGHT = 0.4
TASK_WEIGHT = 1.5
STOCK_VECTOR_WEIGHT = 0.25
STOCK_COSINE_WEIGHT = 3.0
# With a large scale, a head needs only a small part of the vector's length.
HEAD_SCALE = 10
HEAD_WEIGHT = 1.0
NEED_WEIGHT = 3.0

Batch = list[tuple[Person, Exchange]]


class LowRank(nn.Module):
    """A frozen linear layer, plus the product of two thin matrices."""

    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Parameter(torch.randn(base.in_features, RANK) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, base.out_features))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.base(tokens) + tokens @ self.down @ self.up


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE, revision=BASE_COMMIT)
        self.model = AutoModel.from_pretrained(BASE, revision=BASE_COMMIT, add_pooling_layer=False)
        self.model.eval().requires_grad_(False)
        self.heads = nn.Linear(self.model.config.hidden_size, len(HEADS))
        self.layers: dict[str, LowRank] = {}

    def add_adapter(self) -> None:
        for name, layer in list(self.model.named_modules()):
            if isinstance(layer, nn.Linear):
                self.layers[name] = LowRank(layer)
                self.model.set_submodule(name, self.layers[name])

    def forward(self, texts: list[str]) -> Tensor:
        """Texts of like length run together, so that little is spent on padding."""
        ids = self.tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        order = sorted(range(len(texts)), key=lambda row: -len(ids[row]))
        pooled, start = [], 0
        while start < len(order):
            rows = order[start : start + TOKENS_AT_ONCE // len(ids[order[start]])]
            padded = nn.utils.rnn.pad_sequence([torch.tensor(ids[row]) for row in rows], True)
            mask = padded != self.tokenizer.pad_token_id
            tokens = self.model(padded, attention_mask=mask).last_hidden_state
            pooled.append((tokens * mask[..., None]).sum(1))
            start += len(rows)
        return functional.normalize(torch.cat(pooled))[torch.tensor(order).argsort()]

    def numbers(self) -> dict[str, np.ndarray]:
        numbers = {"heads": HEAD_SCALE * self.heads.weight, "heads.bias": self.heads.bias}
        for name, layer in self.layers.items():
            numbers[f"{name}.down"], numbers[f"{name}.up"] = layer.down, layer.up
        halves = {name: value.detach().half().numpy() for name, value in numbers.items()}
        for name in self.layers:
            halves[f"{name}.up"] *= SHARE_KEPT
        return {"heads.names": np.array(HEADS), **halves}


def stock_vectors(encoder: Encoder, people: list[Person], kept: Path) -> dict[str, Tensor]:
    """They take minutes to make, so they are kept between runs."""
    known = dict(zip(*torch.load(kept), strict=True)) if kept.exists() else {}
    texts = {text for person in people for each in person.exchanges for text in each.texts}
    if missing := sorted(texts - known.keys()):
        with torch.no_grad():
            known.update(zip(missing, encoder(missing), strict=True))
        torch.save((list(known), torch.stack(list(known.values()))), kept)
    return known


class Batches:
    """A batch is a few subjects of one person, some of their chat, and hard negatives."""

    def __init__(self, people: list[Person], asker: Person, stock: dict[str, Tensor]) -> None:
        self.stock = stock
        self.questions: Batch = [(asker, exchange) for exchange in asker.exchanges]
        self.chat: Batch = []
        for person in people:
            self.chat += [(person, x) for x in person.exchanges if x.turn and not x.subjects]
        self.chat_vectors = torch.stack([stock[exchange.turn] for _, exchange in self.chat])

    def of(self, person: Person) -> list[Batch]:
        chat = [exchange for exchange in person.exchanges if not exchange.subjects]
        random.shuffle(chat)
        groups = self._alike_subjects(person)
        batches = []
        for number, subjects in enumerate(groups):
            own = [exchange for exchange in person.exchanges if exchange.subjects & subjects]
            own += chat[number :: len(groups)]
            others = self._mined(own) + random.sample(self.questions, LONE_QUESTIONS_IN_A_BATCH)
            batches.append([(person, exchange) for exchange in own] + others)
        return batches

    def _alike_subjects(self, person: Person) -> list[set[str]]:
        """Subjects that the stock model confuses tend to share a batch."""
        centres = {}
        for subject in person.kinds:
            said = [self.stock[x.texts[0]] for x in person.exchanges if subject in x.subjects]
            centres[subject] = functional.normalize(torch.stack(said).sum(0), dim=0)
        left = random.sample(list(centres), len(centres))
        groups = []
        for remaining in range(max(1, round(len(left) / SUBJECTS_IN_A_BATCH)), 0, -1):
            if left:
                first = centres[left[0]]
                left.sort(key=lambda each: random.gauss(0, 0.15) - float(centres[each] @ first))
            size = len(left) // remaining
            groups.append(set(left[:size]))
            left = left[size:]
        return groups

    def _mined(self, own: list[Exchange]) -> Batch:
        """Anybody's chat that the stock model would offer for these questions."""
        questions = [exchange for exchange in own if exchange.asks]
        mined = []
        for question in random.sample(questions, min(len(questions), MINED_IN_A_BATCH)):
            best = (self.chat_vectors @ self.stock[question.turn]).topk(MINED_FROM_THE_BEST)
            mined.append(self.chat[random.choice(best.indices.tolist())])
        return mined


def losses(encoder: Encoder, batch: Batch, stock: dict[str, Tensor]) -> dict[str, Tensor]:
    """Each text is embedded alone, as a record is. Two exchanges are as near as their nearest."""
    exchanges = [exchange for _, exchange in batch]
    texts, rows = [], []
    for exchange in exchanges:
        own = _sampled_texts(exchange)
        rows.append([len(texts) + min(part, len(own) - 1) for part in range(3)])
        texts += own
    parts = torch.tensor(rows)
    vectors, before = encoder(texts), torch.stack([stock[text] for text in texts])
    cosines = vectors @ vectors.T
    nearness = cosines[parts].amax(1)[:, parts].amax(2)

    related = torch.tensor([[bool(a.subjects & b.subjects) for b in exchanges] for a in exchanges])
    owner = torch.bucketize(torch.arange(len(texts)), parts[:, 0].contiguous(), right=True) - 1
    drift = (cosines - before @ before.T)[~related[owner][:, owner]]
    return {
        "threads": _thread_loss(batch, nearness, related),
        "vectors": STOCK_VECTOR_WEIGHT * (1 - (vectors * before).sum(1)).mean(),
        "cosines": STOCK_COSINE_WEIGHT * drift.square().sum() / max(1, len(drift)),
        "heads": HEAD_WEIGHT * _head_loss(encoder, batch, vectors[parts[:, 0]]),
    }


def _sampled_texts(exchange: Exchange) -> list[str]:
    """Replies are often left out, so that a turn must say its subject by itself."""
    texts = [text for text in (exchange.turn, exchange.question) if text]
    if random.random() < REPLIES_KEPT:
        texts += [reply for reply in exchange.replies if len(reply) >= SHORTEST_REPLY]
    return (texts or exchange.texts)[:3]


def _thread_loss(batch: Batch, nearness: Tensor, related: Tensor) -> Tensor:
    """From a question or a statement, each statement of its subject must beat all the rest."""
    exchanges = [exchange for _, exchange in batch]
    wanted, alike = torch.zeros_like(related), torch.zeros_like(related)
    for row, exchange in enumerate(exchanges):
        subjects = {*exchange.states, exchange.asks} - {""}
        wanted[row] = torch.tensor([bool(subjects & other.states.keys()) for other in exchanges])
        alike[row] = torch.tensor([other.resembles in subjects for other in exchanges])
    wanted.fill_diagonal_(False)
    scores = SCALE * (nearness - LOOK_ALIKE_ALLOWANCE * alike)
    rivals = scores.masked_fill(related & ~alike, -100).logsumexp(1, keepdim=True)
    misses = (functional.softplus(rivals - scores) * wanted).sum(1) / wanted.sum(1).clamp(min=1)
    weights = torch.tensor([_weight(*each) for each in batch]) * wanted.any(1)
    return (misses * weights).sum() / weights.sum().clamp(min=1)


def _weight(person: Person, exchange: Exchange) -> float:
    if not exchange.asks:
        return STATEMENT_WEIGHT
    return TASK_WEIGHT if person.kinds[exchange.asks] == "need" else 1.0


def _head_loss(encoder: Encoder, batch: Batch, turns: Tensor) -> Tensor:
    labels = [head_labels(person, exchange) for person, exchange in batch]
    truth, trust = torch.tensor([[row[head] for head in HEADS] for row in labels]).float().unbind(2)
    rare = torch.tensor([NEED_WEIGHT, 1, 1])
    scores = encoder.heads(HEAD_SCALE * turns)
    return len(HEADS) * functional.binary_cross_entropy_with_logits(
        scores, truth, trust, pos_weight=rare
    )


def pace(step: int, steps: int) -> float:
    """The share of the learning rate: it rises, holds, and falls to nothing."""
    return min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (COOL_DOWN * steps))


def fit(encoder: Encoder, batches: list[Batch], stock: dict[str, Tensor], work: Path) -> None:
    thin = [matrix for layer in encoder.layers.values() for matrix in (layer.down, layer.up)]
    groups = [{"params": thin}, {"params": encoder.heads.parameters(), "lr": HEAD_LEARNING_RATE}]
    optimiser = torch.optim.AdamW(groups, LEARNING_RATE, fused=True)
    steps = len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: pace(step, steps))
    recent = []
    for step, batch in enumerate(batches, 1):
        parts = losses(encoder, batch, stock)
        sum(parts.values()).backward()
        nn.utils.clip_grad_norm_(thin, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        recent.append([part.item() for part in parts.values()])
        if step % 20 == 0:
            means = dict(zip(parts, np.mean(recent, 0).round(3).tolist(), strict=True))
            print(f"{step} of {steps}, {time.process_time():.0f} s: {means}", flush=True)
            recent.clear()
        if step % 100 == 0:
            write_adapter(encoder.numbers(), work / f"step-{step}.npz")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--thread-passes", type=int, default=2)
    parser.add_argument("--life-passes", type=int, default=3)
    parser.add_argument("--steps", type=int, help="stop early, for a trial")
    parser.add_argument("--cores", type=int, default=1)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(given.cores)
    torch.manual_seed(SEED)
    random.seed(SEED)

    encoder, threads, whole = Encoder(), people_of_threads(), lives("lives")
    asker = questioner()
    stock = stock_vectors(encoder, [*threads, *whole, asker], given.work / "stock.pt")
    maker, placed = Batches(threads + whole, asker, stock), []
    for people, passes in ((threads, given.thread_passes), (whole, given.life_passes)):
        for number in range(passes):
            for person in people:
                placed += [((number + random.random()) / passes, x) for x in maker.of(person)]
    placed.sort(key=lambda pair: pair[0])
    encoder.add_adapter()
    fit(encoder, [batch for _, batch in placed][: given.steps], stock, given.work)
    write_adapter(encoder.numbers(), ADAPTER)
    refit_heads()


if __name__ == "__main__":
    main()
