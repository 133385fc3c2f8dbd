package worker

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"taidiff/cases/wire"
)

// Printed returns what the worker's functions have printed since the last call, or the last MaxPrintedBytes of it.
func (w *Worker) Printed() []byte {
	if w.conn == nil {
		return nil
	}
	return w.conn.takePrinted()
}

// Reads counts the reads from the worker. While it stays the same, each reply is of a call that had ended before.
func (w *Worker) Reads() int { return w.reads }

// Aliased returns a value with the worker's own name replaced, as it is in replies.
func (w *Worker) Aliased(o wire.Object) wire.Object {
	if len(o) == 0 {
		return o
	}
	v, _ := wire.Parse(w.alias(wire.Encode(o))) // One plain word in place of another leaves it valid.
	aliased, _ := v.(wire.Object)
	return aliased
}

func (w *Worker) alias(text []byte) []byte {
	if len(w.own) == 0 || !bytes.Contains(text, w.own) {
		return text
	}
	return bytes.ReplaceAll(text, w.own, []byte(w.spec.Alias))
}

// HoldsRemovedFile reports whether the process has a file of its own folder open that is no longer there, or works in
// such a folder. Without /proc it reports false.
func (w *Worker) HoldsRemovedFile() bool {
	if w.conn == nil {
		return false
	}
	proc := fmt.Sprintf("/proc/%d", w.conn.group.Pid())
	links := []string{filepath.Join(proc, "cwd")}
	entries, _ := os.ReadDir(filepath.Join(proc, "fd"))
	for _, entry := range entries {
		links = append(links, filepath.Join(proc, "fd", entry.Name()))
	}
	for _, link := range links {
		target, _ := os.Readlink(link) // The file may just have been closed.
		if strings.HasSuffix(target, " (deleted)") && strings.Contains(target, w.spec.Own) {
			return true
		}
	}
	return false
}
