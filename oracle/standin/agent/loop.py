"""The agent: a history, and the loop that answers one prompt."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from standin.agent.dispatch import Tools
from standin.data import TOOL_SCHEMAS
from standin.errors import TaiError
from standin.host.host import Host
from standin.llm.client import ChatClient
from standin.llm.reply import Message, Reply
from standin.vault.history import add_message, add_session, add_step
from standin.vault.store import Store

__all__ = ["SYSTEM_PROMPT"]

SYSTEM_PROMPT = """\
You are tai, an agent that works in the user's terminal.
Use the tools to look at things and change them, and never guess what a file or a command would show.
A result that starts with "error:" says what went wrong. If an action is denied, do not try another way to it.
When the work is done, answer briefly."""

DEFAULT_MAX_STEPS = 50

Turn = Callable[[str], str]

# Each gets the agent, the rest of the turn and the prompt, and may run that rest never, once or often.
# The first by name is outermost.
TURN_WRAPPERS: dict[str, Callable[["Agent", Turn, str], str]] = {}

# Each gives a paragraph for the system prompt, or "". They are asked when a session starts, in order of name.
PROMPT_SECTIONS: dict[str, Callable[["Agent"], str]] = {}


class Agent:
    def __init__(self, host: Host, agent_id: str = "main") -> None:
        self.host = host
        self.id = agent_id
        self.max_steps = host.setting("TAI_MAX_STEPS", DEFAULT_MAX_STEPS)
        self.client = ChatClient(host, agent_id)
        self.store = Store(host, agent_id)
        self.tools = Tools(self)
        self.system_prompt = f"{SYSTEM_PROMPT}\n\nThe workspace is {host.workspace}"
        self.messages: list[Message] = []
        self.session = 0  # its key in the vault, from the first message on
        self.state: dict[str, Any] = {}  # what each tool family keeps for this agent, under its own name
        self.exit_stack = ExitStack()  # unwound by close, the store last
        self.exit_stack.callback(self.store.close)

    def close(self) -> None:
        self.exit_stack.close()

    def turn(self, prompt: str) -> str:
        """Answers a prompt, or raises TaiError. The history keeps whatever was done either way."""
        run: Turn = self._answer
        for name in sorted(TURN_WRAPPERS, reverse=True):
            run = partial(TURN_WRAPPERS[name], self, run)
        answer: str = self.store.redact(run(prompt))
        return answer

    def redact_history(self) -> None:
        """Passes the history in memory through the redactors again, after they have learnt something."""
        self.messages = self.store.redact(self.messages)

    def add(self, message: Message) -> None:
        """Puts a message, redacted, in the vault and the history. The first one starts a session."""
        if not self.session:
            sections = [self.system_prompt, *(PROMPT_SECTIONS[name](self) for name in sorted(PROMPT_SECTIONS))]
            self.session = add_session(self.store, self.host.workspace)
            self.add({"role": "system", "content": "\n\n".join(filter(None, sections))})
        add_message(self.store, self.session, message)
        self.messages.append(self.store.redact(message))

    def _answer(self, prompt: str) -> str:
        self.add({"role": "user", "content": prompt})
        for _ in range(self.max_steps):
            reply = self._ask_model()
            step = add_step(self.store, self.session, reply.prompt_tokens, reply.completion_tokens)
            self.add(reply.message())
            if not reply.calls:
                return reply.text
            for call in reply.calls:
                result = self.tools.dispatch(call, step)
                self.add({"role": "tool", "tool_call_id": call.id, "content": result})
        raise TaiError(f"no answer after {self.max_steps} steps; TAI_MAX_STEPS sets the limit")

    def _ask_model(self) -> Reply:
        reply = self.client.complete(self.messages, TOOL_SCHEMAS, self.host.ui.stream)
        if reply.finish == "length":
            self.host.ui.note("the model reached its length limit, so the answer is cut short")
        return reply
