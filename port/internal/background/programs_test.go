package background_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	_ "modernc.org/sqlite"
)

// patience only bounds a test that has already gone wrong.
const patience = 2 * time.Minute

// programs holds the command line of each side's real program.
var programs = map[string][]string{}

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "tai")
	if err == nil {
		defer os.RemoveAll(folder)
		err = findPrograms(folder)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func findPrograms(folder string) error {
	if out, err := exec.Command("go", "build", "-o", folder, "../../cmd/tai").CombinedOutput(); err != nil {
		return fmt.Errorf("build tai: %w\n%s", err, out)
	}
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output()
	if err != nil {
		return fmt.Errorf("find python3: %w", err)
	}
	standin, err := filepath.Abs("../../../oracle/tai.py")
	programs["port"] = []string{filepath.Join(folder, "tai")}
	programs["ref"] = []string{string(python), "-X", "pycache_prefix=" + folder, standin}
	return err
}

// site is one home and workspace, and a model that obeys. To the prompt "TOOL {arguments}" the model makes that
// call and then repeats its result. It repeats any other prompt.
type site struct {
	t               *testing.T
	ctx             context.Context
	url             string
	home, workspace string

	mu    sync.Mutex
	asked map[string]int
	// before may hold back the reply to a prompt's nth request.
	before func(ctx context.Context, prompt string, nth int)
}

func newSite(t *testing.T, before func(ctx context.Context, prompt string, nth int)) *site {
	s := &site{t: t, home: t.TempDir(), workspace: t.TempDir(), asked: map[string]int{}, before: before}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	s.ctx, s.url = ctx, server.URL
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct{ Role, Content string }
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	prompt, last := request.Messages[1].Content, request.Messages[len(request.Messages)-1]
	s.mu.Lock()
	s.asked[prompt]++
	nth := s.asked[prompt]
	s.mu.Unlock()
	if s.before != nil {
		s.before(r.Context(), prompt, nth)
	}
	delta := `{"content": ` + quote(last.Content) + `}`
	if tool, arguments, _ := strings.Cut(prompt, " "); last.Role == "user" && strings.HasPrefix(arguments, "{") {
		delta = `{"tool_calls": [{"id": "a", "function": {"name": ` + quote(tool) + `, "arguments": ` + arguments + `}}]}`
	}
	fmt.Fprintf(w, "data: {\"choices\": [{\"delta\": %s}]}\n\ndata: [DONE]\n\n", delta)
}

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func (s *site) requests(prompt string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asked[prompt]
}

// command starts in the home, where no job belongs.
func (s *site) command(side string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, programs[side][0], programs[side][1:]...)
	cmd.Args, cmd.Dir = append(cmd.Args, args...), s.home
	cmd.Env = []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "OPENAI_BASE_URL=" + s.url + "/v1"}
	return cmd
}

// run demands an exit code, and a text in the output.
func (s *site) run(cmd *exec.Cmd, code int, want string) {
	s.t.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), want) {
		s.t.Errorf("%q: got %v and %q, want code %d and %q", cmd.Args, err, out, code, want)
	}
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) await(event <-chan struct{}) {
	s.t.Helper()
	select {
	case <-event:
	case <-s.ctx.Done():
		s.t.Fatal("the awaited event never came")
	}
}

// addDueJob has one side schedule a job in the workspace, and moves its time into the past.
func (s *site) addDueJob(side, name, prompt string) {
	s.t.Helper()
	cmd := s.command(side, "--yes", fmt.Sprintf(`schedule {"name": %q, "when": "every 100d", "prompt": %s}`, name, quote(prompt)))
	cmd.Dir = s.workspace
	s.run(cmd, 0, "Scheduled "+name)
	s.query("UPDATE schedules SET due = unixepoch() - 60 RETURNING name")
}

// query gives the first column of a statement's first row.
func (s *site) query(statement string) string {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.home, ".tai/vault.db")+"?_pragma=busy_timeout(60000)")
	s.must(err)
	defer db.Close()
	var value sql.NullString
	s.must(db.QueryRow(statement).Scan(&value))
	return value.String
}

func (s *site) wantOutcomes(want string) {
	s.t.Helper()
	if got := s.query("SELECT group_concat(outcome, ' ' ORDER BY seq) FROM schedule_runs"); got != want {
		s.t.Errorf("got the outcomes %q, want %q", got, want)
	}
}

func eachSide(t *testing.T, test func(t *testing.T, side string)) {
	for side := range programs {
		t.Run(side, func(t *testing.T) { test(t, side) })
	}
}

func eachPair(t *testing.T, test func(t *testing.T, first, second string)) {
	eachSide(t, func(t *testing.T, first string) {
		eachSide(t, func(t *testing.T, second string) { test(t, first, second) })
	})
}
