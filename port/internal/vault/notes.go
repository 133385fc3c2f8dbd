package vault

import (
	"fmt"
	"slices"
	"strings"

	"taidiff/port/internal/text"
	"taidiff/port/py"
)

const noteColumns = "kind, key, title, body, tags"

// Note is a memory or a record. All the agents of a vault share them.
type Note struct {
	Kind, Key, Title, Body string
	Tags                   []string
}

// Ref names the note among all that a search can find.
func (n Note) Ref() string { return n.Kind + ":" + n.Key }

// SaveNote gives the note that this one replaces, or nil.
func (s *Store) SaveNote(note Note) (old *Note, err error) {
	tags := strings.Join(note.Tags, " ")
	err = s.change("save_note", fields{&note.Kind, &note.Key, &note.Title, &note.Body, &tags}, func(tx *transaction) error {
		rows, err := takeNote(tx, note.Kind, note.Key)
		if err != nil {
			return err
		}
		if len(rows) > 0 {
			old = new(noteOf(rows[0]))
		}
		_, err = tx.append("notes", note.Kind, note.Key, note.Title, note.Body, tags)
		return err
	})
	return old, err
}

// DeleteNote gives the note that it deleted.
func (s *Store) DeleteNote(kind, key string) (note Note, err error) {
	err = s.change("delete_note", fields{&kind, &key}, func(tx *transaction) error {
		rows, err := takeNote(tx, kind, key)
		if err == nil {
			note, err = foundNote(rows, kind, key)
		}
		return err
	})
	return note, err
}

// RetagNote gives the note's new tags.
func (s *Store) RetagNote(kind, key string, add, remove []string) ([]string, error) {
	var note Note
	err := s.change("retag_note", fields{&kind, &key, &add, &remove}, func(tx *transaction) error {
		rows, err := takeNote(tx, kind, key)
		if err != nil {
			return err
		}
		if note, err = foundNote(rows, kind, key); err != nil {
			return err
		}
		kept := slices.DeleteFunc(append(note.Tags, add...), func(tag string) bool { return slices.Contains(remove, tag) })
		if note.Tags, err = text.NormalizeTags(kept); err != nil {
			return err
		}
		_, err = tx.append("notes", kind, key, note.Title, note.Body, strings.Join(note.Tags, " "))
		return err
	})
	return note.Tags, err
}

// GetNote fails if there is no such note.
func (s *Store) GetNote(kind, key string) (Note, error) {
	rows, err := s.Query("SELECT "+noteColumns+" FROM notes WHERE kind = ? AND key = ?", kind, key)
	if err != nil {
		return Note{}, err
	}
	return foundNote(rows, kind, key)
}

// ListNotes gives notes in order of kind and key. An empty filter lets all through.
func (s *Store) ListNotes(kind, tag string) ([]Note, error) {
	rows, err := s.Query("SELECT "+noteColumns+" FROM notes WHERE ? IN ('', kind) ORDER BY kind, key", kind)
	var notes []Note
	for _, row := range rows {
		if note := noteOf(row); tag == "" || slices.Contains(note.Tags, tag) {
			notes = append(notes, note)
		}
	}
	return notes, err
}

// takeNote begins every change to a note, as an UPDATE would empty the search index.
func takeNote(tx *transaction, kind, key string) ([]Row, error) {
	return tx.run("DELETE FROM notes WHERE kind = ? AND key = ? RETURNING "+noteColumns, kind, key)
}

func foundNote(rows []Row, kind, key string) (Note, error) {
	if len(rows) == 0 {
		return Note{}, fmt.Errorf("no %s has the key %s", kind, py.Repr(key))
	}
	return noteOf(rows[0]), nil
}

func noteOf(row Row) Note {
	return Note{Kind: row.Str(0), Key: row.Str(1), Title: row.Str(2), Body: row.Str(3), Tags: py.Fields(row.Str(4))}
}
