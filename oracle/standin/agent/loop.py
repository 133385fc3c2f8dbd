"""The agent: a history, and the loop that answers one prompt."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from standin.agent.compact import cut_point, fold, size_of, summarise
from standin.agent.dispatch import Tools
from standin.agent.history import calls_of, clean_history, pending_calls, result_message
from standin.agent.selection import select_tools
from standin.data import TOOL_SCHEMAS
from standin.errors import TaiError
from standin.host.host import Host
from standin.llm.client import ChatClient
from standin.llm.refusal import ChatError
from standin.llm.reply import Message, Reply, ToolCall
from standin.text.redact import MASK_START
from standin.vault.audit import add_audit
from standin.vault.history import add_message, add_session, add_step
from standin.vault.models import known_models
from standin.vault.redacting_ui import RedactingUI, redacting_host
from standin.vault.sessions import call_outcome, latest_step, start_call
from standin.vault.store import Store

__all__ = ["SYSTEM_PROMPT"]

SYSTEM_PROMPT = """\
You are tai, an agent that works in the user's terminal.
Use the tools to look at things and change them, and never guess what a file or a command would show.
A result that starts with "error:" says what went wrong. If an action is denied, do not try another way to it.
When the work is done, answer briefly."""

DEFAULT_MAX_STEPS = 50
MAX_COMPACTIONS = 3

INTERRUPTED = (
    "error: tai was stopped while this call was running, so it may have done all, part or none of its work."
    " Check before you repeat it."
)
NOT_RUN = "error: not run, because the turn ended first"
MASKED = "error: not run, because its arguments were saved with a mask in place of a secret's value"

Turn = Callable[[str], str]

# Each gets the agent, the rest of the turn and the prompt, and may run that rest never, once or often.
# The first by name is outermost.
TURN_WRAPPERS: dict[str, Callable[["Agent", Turn, str], str]] = {}

# Each gives a paragraph for the system prompt, or "". They are asked when a session starts, in order of name.
PROMPT_SECTIONS: dict[str, Callable[["Agent"], str]] = {}

# Each sees a reply before any of it is recorded. They run in order of name.
REPLY_HOOKS: dict[str, Callable[["Agent", Reply], None]] = {}


class Agent:
    def __init__(self, host: Host, agent_id: str = "main") -> None:
        self.id = agent_id
        self.max_steps = host.setting("TAI_MAX_STEPS", DEFAULT_MAX_STEPS)
        self.max_seconds = host.setting("TAI_DEADLINE", 0) or math.inf
        self.client = ChatClient(host, agent_id)
        self.store = Store(host, agent_id)
        self.host = self.client.host = redacting_host(host, self.store)
        self.client.redact = self.store.redact
        self.client.known_models = known_models(self.store, self.client.base_url)
        self.tools = Tools(self)
        self.system_prompt = f"{SYSTEM_PROMPT}\n\nThe workspace is {host.workspace}"
        self.messages: list[Message] = []
        self.session = 0  # its key in the vault, from the first message on
        self.state: dict[str, Any] = {}  # what each tool family keeps for this agent, under its own name
        self.loaded = set(select_tools(""))  # the tools whose schemas are sent
        self.persona = ""  # follows the system prompt in requests, and is not saved
        self._resuming = False
        self.exit_stack = ExitStack()  # unwound by close, the store last
        self.exit_stack.callback(self.store.close)

    def close(self) -> None:
        self.exit_stack.close()

    def turn(self, prompt: str, *, resuming: bool = False) -> str:
        """Answers a prompt, which the history has already if resuming. A failure keeps whatever was done."""
        self._resuming = resuming
        self.client.deadline = self.host.clock.now() + self.max_seconds
        run: Turn = self._answer
        for name in sorted(TURN_WRAPPERS, reverse=True):
            run = partial(TURN_WRAPPERS[name], self, run)
        try:
            answer: str = self.store.redact(run(prompt))
        except TaiError as error:
            error.args = (self.store.redact(str(error)),)
            raise
        finally:
            self.redact_history()
            if isinstance(self.host.ui, RedactingUI):
                self.host.ui.flush()
        return answer

    def redact_history(self) -> None:
        """Passes the history in memory through the redactors again, after they have learnt something."""
        self.messages = self.store.redact(self.messages)

    def add(self, message: Message) -> None:
        """Puts a message, redacted, in the vault and the history. The first one starts a session."""
        if not self.session:
            sections = [
                self.system_prompt,
                *(PROMPT_SECTIONS[name](self) for name in sorted(PROMPT_SECTIONS)),
            ]
            self.session = add_session(self.store, self.host.workspace)
            self.add({"role": "system", "content": "\n\n".join(filter(None, sections))})
        add_message(self.store, self.session, message)
        self.take(message)

    def take(self, message: Message) -> None:
        """Applies a saved message to the history in memory. A summary replaces what lies before its cut."""
        message = self.store.redact(message)
        if message["role"] == "summary":
            self.messages = fold(self.messages, message["cut"], message["content"])
            return
        self.messages.append(message)
        self.loaded.update(call.name for call in calls_of(message))
        if message["role"] == "user":
            self.loaded.update(select_tools(message["content"]))

    def _answer(self, prompt: str) -> str:
        resuming, self._resuming = self._resuming, False
        self._settle_calls(run=resuming)
        if not resuming:
            self.add({"role": "user", "content": prompt})
        for _ in range(self.max_steps):
            reply = self._ask_model()
            for name in sorted(REPLY_HOOKS):
                REPLY_HOOKS[name](self, reply)
            if reply.finish == "length":
                self.host.ui.note("the model reached its length limit, so the answer is cut short")
            elif reply.finish == "content_filter":
                self.host.ui.note("the server's content filter cut the answer short")
            step = add_step(self.store, self.session, reply.prompt_tokens, reply.completion_tokens)
            self.add(reply.message())
            if not reply.calls:
                return reply.text
            for call in reply.calls:
                self.add(result_message(call.id, self._run_call(call, step)))
        raise TaiError(f"no answer after {self.max_steps} steps; TAI_MAX_STEPS sets the limit")

    def _run_call(self, call: ToolCall, step: int) -> str:
        self.host.stop.check()
        self.client.time_left()
        start_call(self.store, step, call.id)
        return self.tools.dispatch(call, step)

    def _settle_calls(self, *, run: bool) -> None:
        """Gives a result to each call that an unfinished turn left. None that was started runs again."""
        for call in pending_calls(self.messages):
            step = latest_step(self.store, self.session)
            started, result = call_outcome(self.store, step, call.id)
            if not started and run and MASK_START in call.arguments:
                result = MASKED
            elif not started:
                result = self._run_call(call, step) if run else NOT_RUN
            elif result is None:
                result = INTERRUPTED
                self.host.ui.note(f"{call.name} was interrupted, and is not run again")
                add_audit(self.store, call.id, call.name, call.arguments, "interrupted", result)
            self.add(result_message(call.id, result))

    def _ask_model(self) -> Reply:
        tools = [schema for schema in TOOL_SCHEMAS if schema["function"]["name"] in self.loaded]
        self.redact_history()
        compactions = 0
        while True:
            system, *rest = clean_history(self.messages)
            system = {**system, "content": system["content"] + self.store.redact(self.persona)}
            try:
                return self.client.complete([system, *rest], tools, self.host.ui.stream)
            except ChatError as error:
                if error.kind != "overflow" or compactions == MAX_COMPACTIONS or not self._compact():
                    raise
            compactions += 1

    def _compact(self) -> bool:
        """Summarises about the older half of the history. Returns False if that cannot make it smaller."""
        size = size_of(self.messages)
        cut = cut_point(self.messages, size_of(self.messages[1:]) // 2)
        if size_of(fold(self.messages, cut, "")) >= size:
            cut = len(self.messages)
        if size_of(fold(self.messages, cut, "")) >= size:
            return False
        self.host.ui.note("the context is full; summarising earlier messages")
        summary = ""
        if reply := summarise(self.client, self.messages[1:cut]):
            add_step(self.store, self.session, reply.prompt_tokens, reply.completion_tokens)
            summary = reply.text.strip()
        if size_of(fold(self.messages, cut, summary)) >= size:
            summary = ""
        self.add({"role": "summary", "content": summary, "cut": cut})
        return True
