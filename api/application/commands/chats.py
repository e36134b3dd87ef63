"""`remember_messages`: the turns of a chat, stored as records."""

from mnemolog.api.application.access import Access
from mnemolog.api.application.commands import notes
from mnemolog.api.application.commands.damaged_events import refuse_if_unreadable
from mnemolog.api.application.unit_of_work import locked
from mnemolog.domain.commands.chats import Drafted, decide_chat
from mnemolog.domain.commands.records import Remember, RememberMessages, decide_records
from mnemolog.domain.errors import InvalidInput
from mnemolog.domain.events import Remembered
from mnemolog.domain.results.records import Record
from mnemolog.domain.text.messages.chat import read_chat


def remember_messages(access: Access, command: RememberMessages, messages: object) -> list[Record]:
    if command.only_new and command.ref is None and command.session is None:
        raise InvalidInput("only_new: give the chat a session or a ref, by which it is found")
    drafted = _drafted(access, command, messages)
    # Under the lock, so that two senders never give different messages one number.
    with locked(access) as writing:
        refuse_if_unreadable(access.runtime, writing)
        turns = decide_chat(command, drafted, writing)
        drafts = [each for each in turns if isinstance(each, Remembered)]
        events, places = decide_records(drafts, writing)
        writing.append(*events)
    added = iter(notes.written(access, writing.log.head, drafts, places))
    return [
        next(added) if isinstance(each, Remembered) else notes.stored_record(*each)
        for each in turns
    ]


def _drafted(access: Access, command: RememberMessages, messages: object) -> list[Drafted]:
    shared = {name: getattr(command, name) for name in ("session", "context", "at", "metadata")}
    parse, drafted = access.parser(), []
    for sent in read_chat(messages):
        try:
            drafts = [parse(Remember, each).draft() for each in sent.records(shared, command.actor)]
        except InvalidInput as error:
            raise InvalidInput(f"messages[{sent.number}]: {error}") from None
        drafted.append(Drafted(sent, drafts))
    return drafted
