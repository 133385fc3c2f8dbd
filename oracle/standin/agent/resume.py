"""Takes up a session from the vault."""

from standin.agent.history import last_prompt
from standin.agent.loop import Agent
from standin.errors import TaiError
from standin.vault.sessions import latest_session, session_messages

__all__ = ["load_session", "resume_turn"]


def load_session(agent: Agent) -> None:
    """Gives a new agent the latest history that its id has in this workspace."""
    if agent.session:
        return
    session = latest_session(agent.store, agent.host.workspace)
    messages = session_messages(agent.store, session)
    if not messages:
        raise TaiError("there is no session to resume in this folder")
    agent.session = session
    for message in messages:
        agent.take(message)


def resume_turn(agent: Agent) -> str:
    """Finishes the latest turn and returns its answer, which is only repeated if it was finished already."""
    load_session(agent)
    prompt, last = last_prompt(agent.messages), agent.messages[-1]
    if prompt is None:
        raise TaiError("the latest session ended before its prompt was saved; give the prompt again")
    if last["role"] == "assistant" and "tool_calls" not in last:
        return str(last["content"])
    return agent.turn(prompt["content"], resuming=True)
