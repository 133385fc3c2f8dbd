"""Search over the whole vault, and over the audit log."""

from standin.agent.tool import Args, Call, Tool, param
from standin.text.query import excerpt, utc_minute
from standin.tools import notes
from standin.vault.audit_search import search_audit
from standin.vault.search import search_vault


def search(call: Call, args: Args) -> str:
    limit, tag = args.get("limit", notes.DEFAULT_LIMIT), notes.tag_filter(call, args)
    return notes.show_hits(*search_vault(call.agent.store, args["query"], limit, args.get("kind", ""), tag))


def audit_search(call: Call, args: Args) -> str:
    limit = args.get("limit", notes.DEFAULT_LIMIT)
    query, tool, outcome = args.get("query", ""), args.get("tool", ""), args.get("outcome", "")
    hits, unindexed = search_audit(call.agent.store, query, tool, outcome, limit + 1)
    blocks = [
        f"call {hit.seq}, {utc_minute(hit.at)}, {hit.outcome}: "
        + "\n".join(
            excerpt(text, notes.EXCERPT_LENGTH) for text in (f"{hit.tool} {hit.arguments}", hit.result)
        )
        for hit in hits[:limit]
    ]
    if len(hits) > limit:
        blocks.append("[earlier calls match too]")
    return ("\n\n".join(blocks) or "No call matches.") + notes.unindexed_note(unindexed, "calls")


TOOLS = [
    Tool(
        "search",
        "Search memories, records and your own earlier conversations.",
        search,
        required={"query": notes.QUERY},
        optional={
            "kind": param("string", "Only this kind.", enum=["memory", "record", "message"]),
            "tag": notes.TAG,
            "limit": notes.LIMIT,
        },
        tags=["history", "earlier", "conversation", "knowledge"],
    ),
    Tool(
        "audit_search",
        "List your own earlier tool calls, the latest first.",
        audit_search,
        optional={
            "query": param(
                "string", 'Words and "quoted phrases" that must all be in the call or its result.'
            ),
            "tool": param("string", "Only calls of this tool."),
            "outcome": param("string", "Only calls that ended so.", enum=["ok", "error", "denied"]),
            "limit": notes.LIMIT,
        },
        tags=["audit", "history"],
    ),
]
