package vault

import (
	"fmt"
	"slices"

	"taidiff/port/py"
)

const selectEdges = "SELECT subject, relation, object, agent, seq FROM edges ORDER BY 1, 2, 3"

// Edge is a fact of the graph, which all the agents of a vault share.
type Edge struct{ Subject, Relation, Object string }

func (e Edge) String() string { return e.Subject + " -[" + e.Relation + "]-> " + e.Object }

// Folded is equal for edges whose names differ only in case.
func (e Edge) Folded() Edge {
	return Edge{py.Lower(e.Subject), py.Lower(e.Relation), py.Lower(e.Object)}
}

func edgeFields(e *Edge) fields { return fields{&e.Subject, &e.Relation, &e.Object} }

func edgeOf(row Row) Edge { return Edge{row.Str(0), row.Str(1), row.Str(2)} }

// ListEdges gives the whole graph in order.
func (s *Store) ListEdges() ([]Edge, error) {
	rows, err := s.Query(selectEdges)
	var edges []Edge
	for _, row := range rows {
		edges = append(edges, edgeOf(row))
	}
	return edges, err
}

// AddEdge reports whether the edge is new.
func (s *Store) AddEdge(edge Edge) (added bool, err error) {
	err = s.change("add_edge", edgeFields(&edge), func(tx *transaction) error {
		rows, err := rowsOfEdge(tx, edge)
		added = len(rows) == 0
		if err == nil && added {
			_, err = tx.append("edges", edge.Subject, edge.Relation, edge.Object)
		}
		return err
	})
	return added, err
}

// DeleteEdge fails if there is no such edge.
func (s *Store) DeleteEdge(edge Edge) error {
	return s.change("delete_edge", edgeFields(&edge), func(tx *transaction) error {
		rows, err := rowsOfEdge(tx, edge)
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return fmt.Errorf("there is no link %s; graph_neighbors lists a node's links", edge)
		}
		for _, row := range rows {
			if _, err := tx.run("DELETE FROM edges WHERE agent = ? AND seq = ?", row[3:]...); err != nil {
				return err
			}
		}
		return nil
	})
}

func rowsOfEdge(tx *transaction, edge Edge) ([]Row, error) {
	wanted := edge.Folded()
	rows, err := tx.run(selectEdges)
	return slices.DeleteFunc(rows, func(row Row) bool { return edgeOf(row).Folded() != wanted }), err
}
