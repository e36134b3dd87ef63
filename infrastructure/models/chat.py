"""A language model behind any OpenAI-compatible chat endpoint."""

import os
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
from pydantic import BaseModel, Field, ValidationError

from mnemolog.domain.errors import InvalidInput, ModelError
from mnemolog.domain.text.messages import without_thoughts
from mnemolog.infrastructure.models.endpoint import (
    DEFAULT_RETRIES,
    DEFAULT_TIMEOUT,
    Endpoint,
    RequestFailed,
)
from mnemolog.infrastructure.models.prompts import UnusableAnswer

MODEL_VARIABLE = "MNEMOLOG_MODEL"
URL_VARIABLE = "MNEMOLOG_MODEL_URL"
KEY_VARIABLE = "MNEMOLOG_MODEL_KEY"
DEFAULT_MAX_TOKENS = 2048
REASONING_MAX_TOKENS = 16_384
"""The default for a model that thinks first, since its thinking counts against the cap."""
MAX_ANSWER_BYTES = 1024 * 1024

_NO_MATERIAL = "(There is no text.)"

_Messages = list[dict[str, str]]


class _Dialect(NamedTuple):
    """The optional parts of a request that a server accepts."""

    response_format: str | None
    sampling: bool
    cap: str | None
    """The name under which it takes the most tokens to write."""


# Best first. Servers word their refusals freely, so trying is the only portable way to ask.
_DIALECTS = (
    _Dialect("json_schema", sampling=True, cap="max_tokens"),
    # OpenAI's reasoning models refuse both a temperature and `max_tokens`.
    _Dialect("json_schema", sampling=False, cap="max_completion_tokens"),
    _Dialect("json_schema", sampling=False, cap="max_tokens"),
    # vLLM refuses a cap that does not fit in a small context.
    _Dialect("json_schema", sampling=True, cap=None),
    _Dialect("json_object", sampling=True, cap="max_tokens"),
    _Dialect(None, sampling=True, cap="max_tokens"),
    _Dialect(None, sampling=False, cap="max_completion_tokens"),
    _Dialect(None, sampling=False, cap=None),
)


class _Part(BaseModel):
    """A part of an answer whose content is a list, as Mistral's reasoning models send it."""

    type: str = "text"
    text: str | None = None


class _Message(BaseModel):
    """What the model wrote. Servers give its thinking apart, or leave it in the content."""

    content: str | list[_Part] | None = None
    reasoning: Any = None
    reasoning_content: Any = None

    @property
    def answer(self) -> str:
        content = self.content or ""
        if isinstance(content, list):
            content = "".join(part.text or "" for part in content if part.type == "text")
        return content if content.lstrip().startswith("{") else without_thoughts(content)

    @property
    def shows_thinking(self) -> bool:
        is_apart = bool(self.reasoning or self.reasoning_content)
        return is_apart or self.answer != self.content or not self.answer.lstrip().startswith("{")


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Any = None

    @property
    def ran_out_thinking(self) -> bool:
        """Whether the answer was cut off, and thinking took some of the tokens."""
        details = isinstance(self.usage, dict) and self.usage.get("completion_tokens_details")
        is_counted = isinstance(details, dict) and bool(details.get("reasoning_tokens"))
        choice = self.choices[0]
        return choice.finish_reason == "length" and (is_counted or choice.message.shows_thinking)


class ChatModel:
    """A `LanguageModel` behind any endpoint that speaks OpenAI's chat protocol.

    There is no default host, so stored text goes only where you have said.

    Args:
        model: The model's name there. By default, the variable MNEMOLOG_MODEL.
        base_url: The address up to `/chat/completions`. By default, MNEMOLOG_MODEL_URL.
        api_key: The key, if one is needed. By default, MNEMOLOG_MODEL_KEY.
        timeout: The seconds allowed for one request.
        retries: How many more times to try after a failure that may pass.
        max_tokens: The cap on an answer, with its thinking. By default it is 2,048, and 16,384 once
            the model has shown that it thinks.

    Raises:
        InvalidInput: The model or the address is neither given nor set, or a number is out of
            range.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        retries: int = DEFAULT_RETRIES,
        max_tokens: int | None = None,
    ) -> None:
        if max_tokens is not None and max_tokens < 1:
            raise InvalidInput("max_tokens must be 1 or more")
        url = _required(base_url, "base_url", URL_VARIABLE)
        key = os.environ.get(KEY_VARIABLE) if api_key is None else api_key
        self._name = _required(model, "model", MODEL_VARIABLE)
        self._endpoint = Endpoint(url, key, timeout, retries, max_bytes=MAX_ANSWER_BYTES)
        self._max_tokens = max_tokens
        self._thinks = False
        self._dialect = _DIALECTS[0]

    @property
    def name(self) -> str:
        """The model's name, which is stored with each of its proposals."""
        return self._name

    def complete(self, instructions: str, material: str, schema: dict[str, Any]) -> str:
        """Ask the model for one answer in JSON.

        Args:
            instructions: The task, which is sent as the system prompt.
            material: The text to work on, which is sent as the user's message.
            schema: The JSON Schema that the answer should fit.

        Returns:
            The answer without any thinking. It is not checked against the schema.

        Raises:
            ModelError: The request failed, or the answer was empty or cut off.
        """
        messages = _messages(instructions, material, schema)
        refused = self._dialect
        try:
            completion = self._ask(refused, self._cap(refused), messages, schema)
        except RequestFailed as error:
            if not error.is_about_the_request:
                raise
            # Material that is too long draws the same status as a dialect that is not spoken.
            self._dialect = self._accepted(_messages(instructions, _NO_MATERIAL, schema), schema)
            if self._dialect == refused:
                raise
            completion = self._ask(self._dialect, self._cap(self._dialect), messages, schema)
        if completion.ran_out_thinking and self._cap(self._dialect) < self._cap_for_thinking:
            completion = self._ask_with_room(messages, schema) or completion
        return _content(completion.choices[0])

    @property
    def _cap_for_thinking(self) -> int:
        return self._max_tokens or REASONING_MAX_TOKENS

    def _cap(self, dialect: _Dialect) -> int:
        if self._thinks or not dialect.sampling:
            return self._cap_for_thinking
        return self._max_tokens or DEFAULT_MAX_TOKENS

    def _ask_with_room(self, messages: _Messages, schema: dict[str, Any]) -> _Completion | None:
        """None if the server's context is too small for the larger cap."""
        try:
            completion = self._ask(self._dialect, self._cap_for_thinking, messages, schema)
        except RequestFailed as error:
            if error.is_about_the_request:
                return None
            raise
        self._thinks = True
        return completion

    def _accepted(self, messages: _Messages, schema: dict[str, Any]) -> _Dialect:
        """The best dialect, from the present one on, in which the server answers."""
        *preferred, plainest = _DIALECTS[_DIALECTS.index(self._dialect) :]
        for dialect in preferred:
            try:
                self._ask(dialect, self._cap(dialect), messages, schema)
            except RequestFailed as error:
                if not error.is_about_the_request:
                    raise
            else:
                return dialect
        self._ask(plainest, self._cap(plainest), messages, schema)
        return plainest

    def _ask(
        self, dialect: _Dialect, cap: int, messages: _Messages, schema: dict[str, Any]
    ) -> _Completion:
        body: dict[str, Any] = {"model": self._name, "messages": messages}
        if dialect.sampling:
            body["temperature"] = 0
        if dialect.cap:
            body[dialect.cap] = cap
        if dialect.response_format:
            body["response_format"] = {"type": dialect.response_format}
        if dialect.response_format == "json_schema":
            body["response_format"]["json_schema"] = {"name": "answer", "schema": schema}
        answer = self._endpoint.post("chat/completions", body)
        # It quotes its input, so it must not become the context of the error that is raised.
        with suppress(ValidationError):
            return _Completion.model_validate(answer)
        raise ModelError("The endpoint's answer is not a chat completion: check the base URL")


def _required(given: str | None, argument: str, variable: str) -> str:
    value = (given or os.environ.get(variable, "")).strip()
    if not value:
        raise InvalidInput(f"The language model is not set up: pass {argument} or set {variable}")
    return value


def _messages(instructions: str, material: str, schema: dict[str, Any]) -> _Messages:
    # Servers that enforce a schema often do not show it to the model, and others ignore it.
    shape = f"Answer with one JSON object that fits this schema: {orjson.dumps(schema).decode()}"
    return [
        {"role": "system", "content": f"{instructions}\n\n{shape}"},
        {"role": "user", "content": material},
    ]


def _content(choice: _Choice) -> str:
    if choice.finish_reason == "length":
        raise UnusableAnswer(
            "The model's answer was cut off: raise max_tokens (--model-max-tokens) "
            "or its context size"
        )
    if not choice.message.answer:
        raise UnusableAnswer("The model gave no answer, or declined to")
    return choice.message.answer
