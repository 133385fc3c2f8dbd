// Package suitetest gives tests a real function suite whose sides are Go functions, so that they start no process.
package suitetest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
	"taidiff/diffrun/internal/suite"
)

// Sides holds the function of each role.
type Sides map[compare.Role]func(text string) wire.Value

// Run is a suite.RunFunc.
func (s Sides) Run(c suite.Encoded, role compare.Role, _ int, _ time.Duration) (compare.Answer, error) {
	return compare.Answer{Value: wire.Object{{Key: "ok", Value: s[role](c.Args[0].(string))}}}, nil
}

// RunBatch is a suite.BatchFunc.
func (s Sides) RunBatch(
	_ suite.Suite, batch []suite.Encoded, role compare.Role, _ int, _ time.Duration,
) ([]compare.Answer, error) {
	answers := make([]compare.Answer, len(batch))
	for i, c := range batch {
		answers[i], _ = s.Run(c, role, 0, 0)
	}
	return answers, nil
}

// New returns a project in a new folder, and its one suite. That is named f, and takes a text.
func New(t *testing.T) (*project.Project, suite.Suite) {
	const text = "port.worker = ['unused']\nfunction = [{ name = 'f', args = ['text'] }]\n"
	path := filepath.Join(t.TempDir(), project.DefaultFile)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := project.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	s := suite.Named(p, "f")
	if err := s.Prepare(t.Context(), nil, side.Description{}); err != nil {
		t.Fatal(err)
	}
	return p, s
}

// Call returns a generated case of the suite.
func Call(text string) suite.Encoded {
	return suite.Encode(cases.Case{Suite: "f", Args: wire.Array{text}, Origin: cases.Origin{Source: cases.Generated}})
}
