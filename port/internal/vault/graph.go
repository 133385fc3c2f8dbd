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
	err = s.Change("add_edge", []any{edge.Subject, edge.Relation, edge.Object}, func(tx *Transaction, args []any) error {
		rows, err := rowsOfEdge(tx, edgeOf(args))
		if added = len(rows) == 0; err == nil && added {
			_, err = tx.Append("edges", args...)
		}
		return err
	})
	return added, err
}

// DeleteEdge fails if there is no such edge.
func (s *Store) DeleteEdge(edge Edge) error {
	return s.Change("delete_edge", []any{edge.Subject, edge.Relation, edge.Object}, func(tx *Transaction, args []any) error {
		rows, err := rowsOfEdge(tx, edgeOf(args))
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			return fmt.Errorf("there is no link %s; graph_neighbors lists a node's links", edge)
		}
		for _, row := range rows {
			if _, err := tx.Run("DELETE FROM edges WHERE agent = ? AND seq = ?", row[3:]...); err != nil {
				return err
			}
		}
		return nil
	})
}

func rowsOfEdge(tx *Transaction, edge Edge) ([]Row, error) {
	wanted := edge.Folded()
	rows, err := tx.Run(selectEdges)
	return slices.DeleteFunc(rows, func(row Row) bool { return edgeOf(row).Folded() != wanted }), err
}
