package stage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"taidiff/cases/wire"
)

const (
	sqliteHeader     = "SQLite format 3\x00"
	maxDatabaseBytes = 64 << 20 // with its journals
)

// errUnreadable marks a database that is damaged or past a limit. It is compared as bytes.
var errUnreadable = errors.New("unreadable database")

// isDatabase reports whether a file begins as an SQLite database does.
func isDatabase(f *os.File) bool {
	header := make([]byte, len(sqliteHeader))
	n, _ := f.ReadAt(header, 0)
	return string(header[:n]) == sqliteHeader
}

// addDatabase puts the tables of an SQLite file on the rows and audit channels. It reads a copy, so that neither a
// side's locks nor the replay of a journal can change what is seen.
func (s *snapshot) addDatabase(ctx context.Context, name string) error {
	folder, err := os.MkdirTemp(s.root.Name(), ".rows-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	copied := filepath.Join(folder, "db")
	files, err := s.copyDatabase(name, copied)
	if err != nil {
		return err
	}
	prefix := wire.Text([]byte(name)) + ":"
	tables, err := readDatabase(ctx, copied, func(table string) bool { return s.ignoresTable(prefix + table) })
	if err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	for table, rows := range tables {
		switch {
		case s.ignoresTable(prefix + table):
		case table != "" && table == s.config.AuditTable:
			s.audit[prefix+table] = rows
		default:
			s.rows[prefix+table] = rows
		}
	}
	for _, file := range files {
		s.databaseFiles[file] = true
	}
	return nil
}

// copyDatabase copies a database and its journals. It returns the names of the files that make up the database.
func (s *snapshot) copyDatabase(name, to string) ([]string, error) {
	var files []string
	var size int64
	for _, suffix := range []string{"", "-wal", "-journal", "-shm"} {
		info, err := s.root.Lstat(name + suffix)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		size += info.Size()
		if size > maxDatabaseBytes {
			return nil, errUnreadable
		}
		files = append(files, name+suffix)
		if suffix == "-shm" { // SQLite rebuilds this file from the log.
			continue
		}
		if err := copyOut(s.root, name+suffix, info, to+suffix); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// ignoresTable uses only globs with a colon, so that a glob meant for files hides no table by chance.
func (s *snapshot) ignoresTable(key string) bool {
	return slices.ContainsFunc(s.config.Ignore, func(glob string) bool {
		return strings.Contains(glob, ":") && matchesAny([]string{glob}, key)
	})
}
