"""The graph of facts: linking, unlinking and walking it."""

from collections import defaultdict

from standin.agent.tool import Args, Call, Tool, param
from standin.errors import TaiError
from standin.tools import notes
from standin.vault.graph import Edge, add_edge, delete_edge, list_edges

# For each node in lower case: its edges in either direction, each with the node at the other end.
Links = dict[str, list[tuple[Edge, str]]]


def graph_link(call: Call, args: Args) -> str:
    edge = _edge(call, args)
    return f"Linked {edge}" if add_edge(call.agent.store, edge) else f"Already linked: {edge}"


def graph_unlink(call: Call, args: Args) -> str:
    edge = _edge(call, args)
    delete_edge(call.agent.store, edge)
    return f"Unlinked {edge}"


def graph_list(call: Call, args: Args) -> str:
    return notes.show_page([str(edge) for edge in list_edges(call.agent.store)], args, "links")


def graph_neighbors(call: Call, args: Args) -> str:
    links = _links(call)
    frontier = [_node(call, args, "node", links)]
    relation = notes.name_argument(call, args, "relation").lower() if args.get("relation") else ""
    seen = set(frontier)
    found: dict[Edge, None] = {}
    for _ in range(args.get("depth", 1)):
        nodes, frontier = frontier, []
        for node in nodes:
            for edge, other in links[node]:
                if relation in ("", edge.relation.lower()):
                    found[edge] = None
                    if other not in seen:
                        seen.add(other)
                        frontier.append(other)
    return notes.show_page([str(edge) for edge in found], args, "such links")


def graph_path(call: Call, args: Args) -> str:
    links = _links(call)
    start, end = _node(call, args, "from", links), _node(call, args, "to", links)
    if start == end:
        raise TaiError("'from' and 'to' are the same node")
    reached_by: dict[str, tuple[Edge, str]] = {}
    queue = [start]
    for node in queue:
        for edge, other in links[node]:
            if other not in reached_by:
                reached_by[other] = edge, node
                queue.append(other)
    if end not in reached_by:
        return "No path joins them."
    path = []
    while end != start:
        edge, end = reached_by[end]
        path.append(str(edge))
    return "\n".join(reversed(path))


def _edge(call: Call, args: Args) -> Edge:
    return Edge(*(notes.name_argument(call, args, name) for name in Edge._fields))


def _links(call: Call) -> Links:
    links: Links = defaultdict(list)
    for edge in list_edges(call.agent.store):
        subject, _, target = edge.folded()
        links[subject].append((edge, target))
        links[target].append((edge, subject))
    return links


def _node(call: Call, args: Args, name: str, links: Links) -> str:
    node = notes.name_argument(call, args, name)
    if node.lower() not in links:
        raise TaiError(f"no link has the node {node!r}; graph_list shows them all")
    return node.lower()


_NODE = param("string", "A node's name, in any case.")
_EDGE = {"subject": _NODE, "relation": param("string", "Such as 'depends on'."), "object": _NODE}
_PAGE = {"limit": notes.LIMIT, "offset": notes.OFFSET}
_TAGS = ["graph", "relation", "relationship"]

TOOLS = [
    Tool("graph_link", "Keep a fact that relates two things.", graph_link, required=_EDGE, tags=_TAGS),
    Tool("graph_unlink", "Delete a link.", graph_unlink, required=_EDGE, tags=_TAGS),
    Tool("graph_list", "List the links of the graph.", graph_list, optional=_PAGE, tags=_TAGS),
    Tool(
        "graph_neighbors",
        "List the links around a node, in either direction, the nearest first.",
        graph_neighbors,
        required={"node": _NODE},
        optional={
            "relation": param("string", "Follow only this relation."),
            "depth": param("integer", "How many links away to go; 1 by default.", minimum=1, maximum=5),
            **_PAGE,
        },
        tags=_TAGS,
    ),
    Tool(
        "graph_path",
        "Find a shortest chain of links between two nodes, in either direction.",
        graph_path,
        required={"from": _NODE, "to": _NODE},
        tags=_TAGS,
    ),
]
