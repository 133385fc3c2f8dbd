package tools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

// graphStep is an edge, taken in either direction, and the node in lower case that it leads to.
type graphStep struct {
	edge vault.Edge
	node string
}

// graphLinks holds the steps from each node in lower case.
type graphLinks map[string][]graphStep

func graphLink(c *vaultCall) (string, error) {
	edge := c.edge()
	if c.err != nil {
		return "", c.err
	}
	added, err := c.store.AddEdge(edge)
	if !added {
		return "Already linked: " + edge.String(), err
	}
	return "Linked " + edge.String(), err
}

func graphUnlink(c *vaultCall) (string, error) {
	edge := c.edge()
	if c.err != nil {
		return "", c.err
	}
	return "Unlinked " + edge.String(), c.store.DeleteEdge(edge)
}

func graphList(c *vaultCall) (string, error) {
	edges, err := c.store.ListEdges()
	if err != nil {
		return "", err
	}
	return showPage(c, edges, vault.Edge.String, "links", "\n")
}

func graphNeighbors(c *vaultCall) (string, error) {
	links := c.links()
	start, relation := c.node("node", links), ""
	if c.Str("relation") != "" {
		relation = py.Lower(c.name("relation"))
	}
	if c.err != nil {
		return "", c.err
	}
	var found []vault.Edge
	listed := map[vault.Edge]bool{}
	distance := map[string]int{start: 0}
	for queue := []string{start}; len(queue) > 0 && distance[queue[0]] < c.Int("depth", 1); queue = queue[1:] {
		for _, step := range links[queue[0]] {
			if listed[step.edge] || relation != "" && relation != py.Lower(step.edge.Relation) {
				continue
			}
			listed[step.edge] = true
			found = append(found, step.edge)
			if _, seen := distance[step.node]; !seen {
				distance[step.node] = distance[queue[0]] + 1
				queue = append(queue, step.node)
			}
		}
	}
	return showPage(c, found, vault.Edge.String, "such links", "\n")
}

func graphPath(c *vaultCall) (string, error) {
	links := c.links()
	start, end := c.node("from", links), c.node("to", links)
	if start == end {
		c.fail(errors.New("'from' and 'to' are the same node"))
	}
	if c.err != nil {
		return "", c.err
	}
	back := map[string]graphStep{}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		for _, step := range links[queue[0]] {
			if _, seen := back[step.node]; !seen {
				back[step.node] = graphStep{step.edge, queue[0]}
				queue = append(queue, step.node)
			}
		}
	}
	if _, reached := back[end]; !reached {
		return "No path joins them.", nil
	}
	var path []string
	for node := end; node != start; node = back[node].node {
		path = append(path, back[node].edge.String())
	}
	slices.Reverse(path)
	return strings.Join(path, "\n"), nil
}

func (c *vaultCall) edge() vault.Edge {
	return vault.Edge{Subject: c.name("subject"), Relation: c.name("relation"), Object: c.name("object")}
}

func (c *vaultCall) links() graphLinks {
	edges, err := c.store.ListEdges()
	c.fail(err)
	links := graphLinks{}
	for _, edge := range edges {
		folded := edge.Folded()
		links[folded.Subject] = append(links[folded.Subject], graphStep{edge, folded.Object})
		links[folded.Object] = append(links[folded.Object], graphStep{edge, folded.Subject})
	}
	return links
}

func (c *vaultCall) node(name string, links graphLinks) string {
	node := c.name(name)
	if links[py.Lower(node)] == nil {
		c.fail(fmt.Errorf("no link has the node %s; graph_list shows them all", py.Repr(node)))
	}
	return py.Lower(node)
}
