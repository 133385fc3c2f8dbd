package vault

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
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
	err := s.change("fill", nil, func(tx *transaction) (err error) {
		for i := 0; i < count && err == nil; i++ {
			_, err = tx.append("notes", "record", fmt.Sprint(i), "", body(i), "")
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
			if found, err := s.Search(t.Context(), "otter", 1, "", ""); err != nil || found.Total != count {
				return fmt.Errorf("found %d of %d: %w", found.Total, count, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func search(tb testing.TB, s *Store, query string) Found {
	tb.Helper()
	found, err := s.Search(tb.Context(), query, 20, "", "")
	if err != nil {
		tb.Fatal(err)
	}
	return found
}

func TestHidingASecretLeavesNoOldWordInTheIndex(t *testing.T) {
	s := openIndexed(t, t.TempDir())
	fillNotes(t, s, 2, func(i int) string { return []string{"xq7kzv", "otter"}[i] })
	check := func(want int) {
		t.Helper()
		if total := search(t, s, "xq7kzv").Total; total != 1 { // Once it is a secret, the query finds its mask.
			t.Fatalf("found %d, want 1", total)
		}
		blocks, err := s.Query("SELECT block FROM search_index_data WHERE instr(block, CAST('xq7kzv' AS BLOB))")
		if err != nil || len(blocks) != want {
			t.Fatalf("%d blocks hold the word, want %d: %v", len(blocks), want, err)
		}
	}
	check(1)
	if err := s.HideSecret(text.Secret{Name: "hidden", Value: "xq7kzv"}); err != nil {
		t.Fatal(err)
	}
	check(0)
	if total := search(t, s, "hidden otter").Total; total != 2 {
		t.Errorf("found %d of 2 after the rewrite", total)
	}
}

// fillHistory adds messages of 40 words, and a last prompt. "the" is in all of them, "w7" in one of 128,
// and "Otters" in the first.
func fillHistory(tb testing.TB, s *Store, count int) {
	tb.Helper()
	var rows []Row
	for i := range count + 1 {
		content := "the"
		for j := range 39 {
			content += fmt.Sprint(" w", (i*101+j*37)%5000)
		}
		if i == 0 {
			content += " Otters"
		}
		rows = append(rows, Row{i + 1, py.NewDict("role", "user", "content", content)})
	}
	err := s.transact(func(tx *transaction) error {
		return tx.runEach("INSERT INTO messages VALUES ('main', ?, 0, 1, ?)", rows)
	})
	if err != nil {
		tb.Fatal(err)
	}
}

func TestALongHistoryIsIndexedInPartsAndRareWordsFirst(t *testing.T) {
	s := openIndexed(t, t.TempDir())
	fillHistory(t, s, rowsPerSearch+50)
	if found := search(t, s, "the otter"); found.Hits[0].Key != "1" || found.Unindexed != 50 {
		t.Errorf("the best is message %s with %d unindexed, want the oldest with 50", found.Hits[0].Key, found.Unindexed)
	}
	if found := search(t, s, "the"); found.Total != rowsPerSearch+50 || found.Unindexed != 0 {
		t.Errorf("the second search found %d with %d unindexed, want all", found.Total, found.Unindexed)
	}
}

func TestIndexingEndsWithItsContext(t *testing.T) {
	s := openIndexed(t, t.TempDir())
	fillHistory(t, s, 3*indexBatch)
	ctx, cancel := context.WithCancel(t.Context())
	s.Host.Observer = func(_, name string, _ []any) {
		if name == "index_rows" {
			cancel()
		}
	}
	err := s.UpdateSearchIndex(ctx)
	rows, _ := s.Query("SELECT 1 FROM search_index_entries")
	if !errors.Is(err, context.Canceled) || len(rows) != indexBatch {
		t.Errorf("got %v after %d rows, want to stop after %d", err, len(rows), indexBatch)
	}
}

// BenchmarkSearch has a history of 50,000 messages.
func BenchmarkSearch(b *testing.B) {
	s := openIndexed(b, b.TempDir())
	fillHistory(b, s, 50000)
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	measure := func(name string, before, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				before()
				b.StartTimer()
				work()
			}
		})
	}
	drop := func() { must(s.transact(searchIndex.drop)) }
	complete := func() { must(s.UpdateSearchIndex(b.Context())) }
	measure("first", drop, func() { search(b, s, "the otter w7") })
	measure("whole index", drop, complete)
	measure("later", complete, func() { search(b, s, "otter w7") })
	measure("later, a word of every message", complete, func() { search(b, s, "the") })
}
