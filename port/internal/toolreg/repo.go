package toolreg

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

// DefaultRegistryFile is where a repository keeps its registry.
const DefaultRegistryFile = ".adh/tools.json"

const (
	runLogFile   = ".adh/tool-runs.json"
	maxFileBytes = 16 << 20
)

// LoadRepo reads a repository's registry without validating it. A missing file is an empty registry.
func LoadRepo(repo string) (Registry, error) { return load(repo, DefaultRegistryFile, "{}", Parse) }

// LoadRuns reads a repository's run log. A missing file is an empty log.
func LoadRuns(repo string) ([]Run, error) { return load(repo, runLogFile, "[]", ParseRuns) }

// LogRun adds to the run log. A log that cannot be read is left as it is.
func LogRun(repo string, run Run) error {
	return rewrite(repo, runLogFile, "[]", func(source string) (any, error) {
		if _, err := ParseRuns(source); err != nil {
			return nil, err
		}
		document, err := text.LoadJSON(source)
		entries, _ := document.([]any)
		return append(entries, py.NewDict(
			"tool", run.Tool, "stratum", run.Stratum, "ran", run.Ran, "failed", run.Failed, "duration_ms", run.DurationMS,
		)), err
	})
}

// InitRepo adds the starter tools that the registry lacks, and gives their ids. Unknown keys are kept.
func InitRepo(repo string) (added []string, err error) {
	err = rewrite(repo, DefaultRegistryFile, Registry{}.Dump(), func(source string) (any, error) {
		registry, err := Parse(source)
		if err != nil {
			return nil, err
		}
		document, err := text.LoadJSON(source)
		tools := text.Member[[]any](document, "tools")
		for _, tool := range StarterRegistry().Tools {
			if registry.FindByID(tool.ID) == nil {
				tools, added = append(tools, tool.JSON()), append(added, tool.ID)
			}
		}
		if err != nil || added == nil {
			return nil, err
		}
		document.(*py.Dict).Set("tools", tools)
		return document, nil
	})
	return added, err
}

func load[T any](repo, name, missing string, parse func(string) (T, error)) (parsed T, err error) {
	source, err := read(posixpath.Join(repo, name), missing)
	if err == nil {
		parsed, err = parse(source)
	}
	return parsed, blame(name, err)
}

func blame(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

func read(path, missing string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ENOTDIR):
		return missing, nil
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileBytes):
		return "", fmt.Errorf("it must be a regular file of at most %d bytes", maxFileBytes)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", ospath.Error(err, path)
	}
	return py.Decode(content)
}

// rewrite replaces a file with the document that change gives, unless that is nil. It locks the file's folder, so
// that two writers lose nothing and no lock file is left.
func rewrite(repo, name, missing string, change func(source string) (any, error)) error {
	path := posixpath.Join(repo, name)
	folder, _ := posixpath.Split(path)
	if err := ospath.MakeDirs(folder, 0o777); err != nil {
		return blame(name, err)
	}
	lock, err := os.Open(folder)
	if err != nil {
		return blame(name, ospath.Error(err, folder))
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return blame(name, py.OSError(err))
	}
	document, err := load(repo, name, missing, change)
	if document == nil || err != nil {
		return err
	}
	if _, err := os.Readlink(path); err == nil && name != DefaultRegistryFile {
		// Nobody approves this write, so a link in the repository must not lead it to another file.
		if err := os.Remove(path); err != nil {
			return blame(name, ospath.Error(err, path))
		}
	}
	return blame(name, ospath.WriteFile(path, []byte(spell(document))))
}
