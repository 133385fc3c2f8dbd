package stage

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"taidiff/cases"
)

// These folders are inside a stage's folder. The last two are not compared.
const (
	homeFolder      = "home"
	workspaceFolder = "workspace"
	tempFolder      = "tmp"
	runtimeFolder   = "run"
)

// Environment returns a clean environment whose folders are inside dir, and creates them. Of the user's own
// environment it holds only PATH.
func Environment(dir string) (map[string]string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	home := filepath.Join(dir, homeFolder)
	temp := filepath.Join(dir, tempFolder)
	runtime := filepath.Join(dir, runtimeFolder)
	for _, folder := range []string{home, temp, runtime} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
	}
	return map[string]string{
		"PATH":            os.Getenv("PATH"),
		"HOME":            home,
		"TMPDIR":          temp,
		"XDG_CONFIG_HOME": filepath.Join(home, ".config"),
		"XDG_CACHE_HOME":  filepath.Join(home, ".cache"),
		"XDG_DATA_HOME":   filepath.Join(home, ".local", "share"),
		"XDG_STATE_HOME":  filepath.Join(home, ".local", "state"),
		"XDG_RUNTIME_DIR": runtime,
		"TMUX_TMPDIR":     runtime,
		// git ignores a ceiling that is its working folder, so the parent is one too.
		"GIT_CEILING_DIRECTORIES": dir + string(os.PathListSeparator) + filepath.Dir(dir),
		"GIT_CONFIG_NOSYSTEM":     "1",
		"LANG":                    "C.UTF-8",
		"TZ":                      "UTC",
		"PYTHONDONTWRITEBYTECODE": "1",
	}, nil
}

// Missing returns the programs that a script needs and that are not on path, a value of PATH.
func Missing(script *cases.Script, path string) []string {
	var missing []string
	for _, program := range script.Needs {
		if _, err := lookPath(program, path); err != nil {
			missing = append(missing, program)
		}
	}
	return missing
}

// lookPath is exec.LookPath on a side's PATH in place of the runner's.
func lookPath(program, path string) (string, error) {
	if strings.Contains(program, "/") {
		return exec.LookPath(program)
	}
	for _, folder := range filepath.SplitList(path) {
		if !filepath.IsAbs(folder) {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(folder, program)); err == nil {
			return found, nil
		}
	}
	return "", exec.ErrNotFound
}
