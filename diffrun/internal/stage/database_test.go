package stage

import (
	"database/sql"
	"path/filepath"
	"testing"
)

func TestAUsersTableWithAShadowTablesNameIsRead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "x.db")
	db, err := sql.Open("sqlite", file)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `
		CREATE TABLE notes_content (id INTEGER PRIMARY KEY, body, owner);
		INSERT INTO notes_content VALUES (1, 'hi', 'ada');
		CREATE VIRTUAL TABLE notes USING fts5(body, content='notes_content', content_rowid='id');
		CREATE VIRTUAL TABLE plain USING fts5(body)`)
	if err != nil {
		t.Fatal(err)
	}
	tables, err := readDatabase(t.Context(), file, func(string) bool { return false })
	if err != nil || len(tables["notes_content"]) != 1 {
		t.Errorf("the user's table: got %v, %v", tables["notes_content"], err)
	}
	if _, read := tables["plain_content"]; read {
		t.Error("a real shadow table was read")
	}
}
