"""A question from the model to the user."""

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.host.ui import ask_unseen
from standin.tools.secrets import keep_secret, secret_name


def ask_user(call: Call, args: Args) -> str:
    if "secret" in args:
        name = secret_name(args["secret"])
        question = f"{args['question']} [kept as the secret {name}]"
        return keep_secret(call, name, _given(ask_unseen(call.host.ui, question)))
    options: dict[str, str] = {str(n): option for n, option in enumerate(args.get("options", ()), 1)}
    lines = [args["question"], *(f"  {number}. {option}" for number, option in options.items())]
    answer = _given(call.host.ui.ask("\n".join([*lines, "Answer:"]))).strip()
    return options.get(answer, answer) or "[the user gave no answer]"


def _given(answer: str | None) -> str:
    if answer is None:
        raise TaiError("nobody is there to answer; decide for yourself, and say what you assumed")
    return answer


TOOLS = [
    Tool(
        "ask_user",
        "Ask the user one question, and wait for the answer.",
        ask_user,
        required={"question": param("string", "What to ask.", minLength=1)},
        optional={
            "options": param("array", "Answers to choose from by number.", items={"type": "string"}),
            "secret": param("string", "Store the answer under this name, without you seeing it."),
        },
        tags=["ask", "question"],
        core=True,
    ),
]
