package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"taidiff/cases"
	"taidiff/cases/wire"
	"taidiff/diffrun/internal/compare"
	"taidiff/diffrun/internal/project"
	"taidiff/diffrun/internal/side"
	"taidiff/gen"
)

// agent is a side that gives its answers in turn.
type agent struct {
	side.Side
	answers []compare.Answer
	err     error
}

func (a *agent) Converse(context.Context, *cases.Script, side.Attempt) (compare.Answer, error) {
	if a.err != nil {
		return compare.Answer{}, a.err
	}
	next := a.answers[0]
	a.answers = a.answers[1:]
	return next, nil
}

func schema(name, parameter, description string) string {
	const form = `{"type": "function", "function": {"name": %q, "description": %q,
		"parameters": {"type": "object", "properties": {%q: {"type": "string"}}, "required": [%[3]q]}}}`
	return fmt.Sprintf(form, name, description, parameter)
}

func offering(names ...string) compare.Answer {
	var schemas []string
	for _, name := range names {
		schemas = append(schemas, schema(name, "query", ""))
	}
	return compare.Answer{Value: wire.Object{{Key: "schemas", Value: "[" + strings.Join(schemas, ",") + "]"}}}
}

func answering(answers ...compare.Answer) *agent { return &agent{answers: answers} }

func examine(t *testing.T, p *project.Project, ref, port side.Side) *Checkup {
	t.Helper()
	agents, err := checkAgents(t.Context(), p, nil, compare.Both[side.Side]{Ref: ref, Port: port})
	if err != nil {
		t.Fatal(err)
	}
	return &Checkup{Agents: agents}
}

func wantCheckup(t *testing.T, c *Checkup, gaps int, parts ...string) {
	t.Helper()
	if c.Gaps() != gaps {
		t.Errorf("got %d gaps, want %d", c.Gaps(), gaps)
	}
	for _, part := range parts {
		if !strings.Contains(c.String(), part) {
			t.Errorf("want %q in\n%s", part, c)
		}
	}
}

func TestToolsThatOneSideLacksAreGaps(t *testing.T) {
	c := examine(t, &project.Project{}, answering(offering("a", "b", "c")), answering(offering("a", "d")))
	wantCheckup(t, c, 3, "the port lacks: b, c\n", "the reference lacks: d\n", "Missing, unfit or failing: 3.")
}

func TestPortThatCannotStartLacksNoTools(t *testing.T) {
	c := examine(t, &project.Project{}, answering(offering("a")), &agent{err: errors.New("cannot start x")})
	wantCheckup(t, c, 1, "the port cannot hold one: cannot start x")
}

func TestTimeOutCountsOnlyIfItRepeats(t *testing.T) {
	hung := compare.Answer{Fault: &compare.Fault{Timeout: true, What: "hung"}}
	c := examine(t, &project.Project{}, answering(hung, offering("a")), answering(hung, hung))
	wantCheckup(t, c, 1, "the reference can hold one", "the port cannot hold one: it hung")
}

func TestListedToolsAndTheirPrograms(t *testing.T) {
	p := &project.Project{}
	p.Tools = []gen.Tool{{Name: "gone", Needs: []string{"sh", "no-such-program"}}}
	c := examine(t, p, answering(offering("a")), answering(offering("a")))
	wantCheckup(t, c, 2, "listed, but with no schema: gone", "found: sh", "not on PATH: no-such-program (needed by 1)")
}

func TestPastedEntriesCallNoToolThatMayReachANetwork(t *testing.T) {
	c := examine(t, &project.Project{}, answering(offering("recall", "web_search")), answering(offering()))
	_, entries, _ := strings.Cut(c.String(), "# To generate")
	var pasted struct{ Tool []struct{ Name string } }
	if err := toml.Unmarshal([]byte("#"+entries), &pasted); err != nil || fmt.Sprint(pasted.Tool) != "[{recall}]" {
		t.Errorf("got %v and %v from\n%s", pasted, err, entries)
	}
	wantCheckup(t, c, 2, "# [[tool]]\n# name = \"web_search\"\n# args.query")
}

func TestMayReachNetwork(t *testing.T) {
	for text, want := range map[string]bool{
		schema("WebFetch", "prompt", ""):                             true,
		schema("read_page", "url", ""):                               true,
		schema("git_push", "branch", ""):                             true,
		schema("search", "query", ""):                                true,
		schema("lookup", "term", "Looks a term up on Wikipedia."):    true,
		schema("search", "query", "Searches your notes."):            false,
		schema("search", "pattern", ""):                              false,
		schema("bash", "command", "Has no access to the internet."):  false,
		schema("read_file", "path", "Fetch the contents of a file."): false,
	} {
		tool, err := wire.Parse([]byte(text))
		if err != nil || mayReachNetwork(tool) != want {
			t.Errorf("want %v, and got the opposite or %v, for %s", want, err, text)
		}
	}
}

func TestFunctionsAreListedByWhatIsWrong(t *testing.T) {
	row := func(name string, ref, port State) Row {
		return Row{Name: name, States: compare.Both[State]{Ref: ref, Port: port}}
	}
	c := &Checkup{Functions: []Row{
		row("fine", State{}, State{}),
		row("opaque", State{Kind: Unknown}, State{}),
		row("todo", State{}, State{Kind: Missing}),
		row("odd", State{Kind: Misfit, Why: "it takes \x1b[2J"}, State{}),
	}}
	c.Reference.Python = "3.9.1"
	wantCheckup(t, c, 2, "functions: 1 of 4 bound", "missing in the port: todo\n", "Python 3.9.1 is not supported",
		"another signature in the reference: odd: it takes ")
	if strings.Contains(c.String(), "\x1b") {
		t.Error("a side's escape sequence reaches the terminal")
	}
}
