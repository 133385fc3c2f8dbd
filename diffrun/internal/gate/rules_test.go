package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"taidiff/diffrun/internal/fingerprint"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// FuzzLoadRules feeds any bytes to the reader of accepted differences. An error names the file, and a file that
// loads still does, with its rules unchanged, after more are appended.
func FuzzLoadRules(f *testing.F) {
	const rule = "suite = 'size'\nkind = 'todo'\nreason = 'r'\nchannel = 'result'\nplace = 'ok'\nway = 'other text'\n"
	f.Add("format = 1\n[[accept]]\n" + rule + `witness = '{"args": ["\ud800"], "want": {"ok": 1}}'` + "\nanswer = \"\\u0000\\r\\n'''\"\n" +
		`agrees = ['{"args": [], "kwargs": {"a": 1}}']` + "\nref_only = ['any']\nneeds = ['x']\ndetail = 'é' # why")
	f.Add("[[accept]]\n" + rule + `witness = '{"script": {"turns": ["hi"], "replies": [{"text": "x"}]}}'`)
	f.Add(`accept = [{ kind = 'intended', reason = 'r', witness = '{"args": []}' }]`)
	path := filepath.Join(f.TempDir(), "diffrun.accepted.toml")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		rules, err := loadRules(path, &inputs{})
		if err != nil && !strings.Contains(err.Error(), path) {
			t.Fatalf("the error does not name the file: %v", err)
		}
		if len(rules) == 0 {
			return
		}
		want := rules
		if longer, err := withRules(path, rules); err == nil && os.WriteFile(path, longer, 0o644) == nil {
			want = append(want, rules...)
		}
		again, err := loadRules(path, &inputs{})
		if diff := cmp.Diff(want, again, cmpopts.IgnoreUnexported(Rule{}, fingerprint.Fingerprint{}), cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
	})
}
