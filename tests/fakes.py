"""Stand-ins for the clock, the embedder and a language model."""

import json
import re
import zlib
from datetime import UTC, datetime, timedelta

import numpy as np

START = datetime(2026, 3, 2, 12, tzinfo=UTC)
"""A Monday."""


class Clock:
    def __init__(self, now=START):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)

    def ago(self, days):
        return self.now - timedelta(days=days)


class WordEmbedder:
    """Texts are as close as the words they share, in whatever order."""

    def __init__(self, dimension=64, name="words", fails_on=None):
        self.name = name
        self.dimension = dimension
        self.fails_on = fails_on
        self.seen = []

    def embed(self, texts):
        if self.fails_on is not None and any(self.fails_on in text for text in texts):
            raise RuntimeError(f"cannot embed {texts}")
        self.seen += texts
        matrix = np.full((len(texts), self.dimension), 0.001)
        for row, text in zip(matrix, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                row += np.random.default_rng(zlib.crc32(word.encode())).normal(size=self.dimension)
        return matrix


class ScriptedModel:
    """Answers with `reply(material, schema)`, as JSON unless that is text already."""

    name = "scripted"

    def __init__(self, reply):
        self.reply = reply
        self.calls = 0

    def complete(self, instructions, material, schema):
        self.calls += 1
        answer = self.reply(json.loads(material), schema)
        return answer if isinstance(answer, str) else json.dumps(answer)
