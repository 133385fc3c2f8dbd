package vault

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"taidiff/port/internal/host"
	"taidiff/port/py"
)

func openIndexed(tb testing.TB, home string) *Store {
	tb.Helper()
	h := &host.Host{Workspace: home, Env: map[string]string{"TAI_HOME": home}, Clock: host.SystemClock{}, Ports: &host.Ports{}}
	s, err := Open(h, "main")
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { s.Close() })
	return s
}

func fillNotes(tb testing.TB, s *Store, count int, body func(i int) string) {
	tb.Helper()
	err := s.Change("fill", nil, func(tx *Transaction, _ []any) (err error) {
		for i := 0; i < count && err == nil; i++ {
			_, err = tx.Append("notes", "record", fmt.Sprint(i), "", body(i), "")
		}
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
}

func TestConnectionsThatSearchAtOnceIndexEachRowOnce(t *testing.T) {
	home, count := t.TempDir(), indexBatch+1
	stores := []*Store{openIndexed(t, home), openIndexed(t, home), openIndexed(t, home)}
	fillNotes(t, stores[0], count, func(int) string { return "otter" })
	var group errgroup.Group
	for _, s := range stores {
		group.Go(func() error {
			if _, total, err := s.Search("otter", 1, "", ""); err != nil || total != count {
				return fmt.Errorf("found %d of %d: %w", total, count, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestRewritingARowLeavesNoOldWordInTheIndex(t *testing.T) {
	s := openIndexed(t, t.TempDir())
	fillNotes(t, s, 2, func(i int) string { return []string{"xq7kz", "otter"}[i] })
	check := func(want int) {
		t.Helper()
		_, total, err := s.Search("xq7kz", 1, "", "")
		if err != nil || total != want {
			t.Fatalf("found %d, want %d: %v", total, want, err)
		}
		blocks, err := s.Query("SELECT block FROM search_index_data WHERE instr(block, CAST('xq7kz' AS BLOB))")
		if err != nil || len(blocks) != want {
			t.Fatalf("%d blocks hold the word, want %d: %v", len(blocks), want, err)
		}
	}
	check(1)
	if _, err := s.Query("UPDATE notes SET body = 'hidden' WHERE key = '0'"); err != nil {
		t.Fatal(err)
	}
	check(0)
	if _, total, err := s.Search("hidden otter", 1, "", ""); err != nil || total != 2 {
		t.Errorf("found %d of 2 after the rewrite: %v", total, err)
	}
}

// BenchmarkSearch uses 10,000 records of 100 words. A query's word is in 200 of them.
func BenchmarkSearch(b *testing.B) {
	s := openIndexed(b, b.TempDir())
	fillNotes(b, s, 10000, func(i int) string {
		var body strings.Builder
		for j := range 100 {
			body.WriteString(" w" + py.Str((i*101+j*37)%5000))
		}
		return body.String()
	})
	for _, run := range []struct{ name, before string }{{"first", "UPDATE notes SET title = '' WHERE key = '0'"}, {"later", "SELECT 1"}} {
		b.Run(run.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := s.Query(run.before); err != nil {
					b.Fatal(err)
				}
				if _, total, err := s.Search("w7", 20, "", ""); err != nil || total != 200 {
					b.Fatal(total, err)
				}
			}
		})
	}
}
