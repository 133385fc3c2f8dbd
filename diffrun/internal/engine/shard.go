package engine

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"taidiff/cases/wire"
)

// shardInputs returns hashes of what all shards of a run must be given, beside its project file and its flags.
// None depends on where the files lie.
func (r *run) shardInputs() map[string]string {
	p := r.Project
	rules, replayed := sha256.New(), sha256.New()
	for _, rule := range r.rules {
		fmt.Fprintf(rules, "%q %q %q %q\n", rule.Suite, rule.Print, rule.Witness, rule.Answer)
	}
	for _, su := range r.suites {
		for _, c := range su.saved {
			if r.replay {
				fmt.Fprintf(replayed, "%q %s\n", su.name, wire.Encode(c.Input()))
			}
		}
	}
	return map[string]string{
		"the accepted differences": fmt.Sprintf("%x", rules.Sum(nil)),
		"the cases to replay":      fmt.Sprintf("%x", replayed.Sum(nil)),
		"an adapter":               hashFiles(p.Reference.Adapter, p.Port.Adapter),
		"the port's module":        hashFiles(p.Port.Module),
	}
}

// portPrograms returns a hash of the files on the port's command line, or "" if it is a Python module.
func (r *run) portPrograms() string {
	if r.Project.Port.BuiltIn() {
		return ""
	}
	argv := r.argv(slices.Concat(r.Project.Port.Worker, r.Project.Port.Command))
	return hashFiles(slices.DeleteFunc(argv, func(arg string) bool { return !filepath.IsAbs(arg) || arg == r.vars["python"] })...)
}

// hashFiles covers the bytes of those paths that are files.
func hashFiles(paths ...string) string {
	h := sha256.New()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			data, _ := os.ReadFile(path) // What cannot be read cannot be run either, and that fails the shard.
			h.Write(data)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}
