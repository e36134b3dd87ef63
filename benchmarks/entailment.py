"""A judge of whether a text follows from its sources, independent of Mnemolog's own validator.

It needs `torch` and `transformers`, which Mnemolog itself does not.
"""

import re
from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
MAX_TOKENS = 512

# Not the product's splitter, so that the judge shares none of its mistakes.
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


class Verdict(NamedTuple):
    """The model's probabilities, which add up to 1."""

    entailment: float
    neutral: float
    contradiction: float

    @property
    def entailed(self) -> bool:
        return self.entailment > max(self.neutral, self.contradiction)


class EntailmentJudge:
    """Any natural-language-inference model whose labels are the fields of `Verdict`."""

    def __init__(self, model: str = DEFAULT_MODEL, *, threads: int = 1) -> None:
        try:
            self._torch = import_module("torch")
            transformers = import_module("transformers")
        except ImportError as error:
            raise SystemExit("The judge needs: pip install torch transformers") from error
        self.name = model
        self._torch.set_num_threads(threads)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(model)
        self._model = transformers.AutoModelForSequenceClassification.from_pretrained(model).eval()

    def said(self, speaker: str, quote: str, sources: Iterable[tuple[str, str]]) -> bool:
        """Whether one of the (speaker, text) sources entails that `speaker` said `quote`.

        These models were trained on single sentences, and call even a verbatim quote from a
        longer text neutral. So each source is read whole and then sentence by sentence.
        """
        return any(
            self.judge(f'{who} said: "{passage}"', f'{speaker} said: "{quote}"').entailed
            for who, text in sources
            for passage in dict.fromkeys([text, *_SENTENCE_END.split(text)])
        )

    def judge(self, premise: str, claim: str) -> Verdict:
        """Whether `claim` follows from `premise`. Small models read one short source best."""
        inputs = self._tokenizer(
            premise, claim, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        with self._torch.inference_mode():
            shares = self._model(**inputs).logits[0].softmax(-1).tolist()
        # Models order their labels differently.
        labels = self._model.config.id2label
        return Verdict(**{labels[index].lower(): share for index, share in enumerate(shares)})
