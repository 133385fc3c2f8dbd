"""Memories: short facts that outlast a session."""

from standin.agent.tool import Args, Call, Tool, param
from standin.text.tags import extract_tags, normalize_tags
from standin.tools import notes
from standin.vault.notes import Note, delete_note, get_note, list_notes, save_note
from standin.vault.search import search_vault

MAX_MEMORY = 2000


def remember(call: Call, args: Args) -> str:
    key = notes.key_argument(call, args, "memory")
    value = notes.text_argument(call, args, "value", MAX_MEMORY)
    tags = normalize_tags(notes.tags_argument(call, args, "tags") + extract_tags(value))
    note = Note("memory", key, "", value, tags)
    old = save_note(call.agent.store, note)
    saved = f"Saved {notes.heading(note.ref, '', tags)}"
    return f"{saved}\nIt replaces: {old.body}" if old else saved


def recall(call: Call, args: Args) -> str:
    store, tag = call.agent.store, notes.tag_filter(call, args)
    if not args.get("query"):
        memories = [notes.show_note(note) for note in list_notes(store, "memory", tag)]
        return notes.show_page(memories, args, "such memories" if tag else "memories", "\n\n")
    hits, total, unindexed = search_vault(
        store, args["query"], args.get("limit", notes.DEFAULT_LIMIT), "memory", tag
    )
    return notes.show_hits(hits, total, unindexed, [get_note(store, "memory", hit.key).body for hit in hits])


def forget(call: Call, args: Args) -> str:
    note = delete_note(call.agent.store, "memory", notes.key_argument(call, args, "memory"))
    return f"Forgot {note.ref}"


_KEY = param("string", "The memory's short name.")

TOOLS = [
    Tool(
        "remember",
        "Keep a short fact for later sessions. It replaces the memory that has the same key.",
        remember,
        required={"key": _KEY, "value": param("string", f"The fact, in up to {MAX_MEMORY} characters.")},
        optional={"tags": notes.TAGS},
        tags=["memory", "memorize", "preference"],
    ),
    Tool(
        "recall",
        "Find memories by their words, or list them if there is no query.",
        recall,
        optional={
            "query": param("string", notes.QUERY["description"]),
            "tag": notes.TAG,
            "limit": notes.LIMIT,
            "offset": param("integer", "With no query, how many memories to skip.", minimum=0),
        },
        tags=["memory", "memories", "remember", "preference"],
    ),
    Tool("forget", "Delete a memory.", forget, required={"key": _KEY}, tags=["memory", "memories"]),
]
