package side

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	pythonProgram = regexp.MustCompile(`(^|/)(python[\d.]*t?|\{python\})$`)
	errNoPython   = errors.New("--cover needs a Python reference; " +
		`give it as a module, or as a command such as ["{python}", "agent.py"] or ["{python}", "-m", "agent"]`)
)

// commandCoverage runs a Python command through oracle/cover_command.py, which leaves a file for each process.
type commandCoverage struct {
	script, folder string
}

func newCommandCoverage(pair *Pair) *commandCoverage {
	return &commandCoverage{
		script: filepath.Join(pair.launcher.scratch, "oracle", "cover_command.py"),
		folder: filepath.Join(pair.dir, "coverage"),
	}
}

// wrap puts the script between the interpreter's options and the program that it runs.
func (c *commandCoverage) wrap(argv []string) ([]string, error) {
	python := slices.IndexFunc(argv, pythonProgram.MatchString)
	if python < 0 {
		argv = withInterpreter(argv)
		python = slices.IndexFunc(argv, pythonProgram.MatchString)
	}
	for i := python + 1; python >= 0 && i < len(argv) && argv[i] != "-c" && argv[i] != "-"; i++ {
		if argv[i] == "-X" || argv[i] == "-W" {
			i++ // The next argument is the option's value.
		} else if argv[i] == "-m" || !strings.HasPrefix(argv[i], "-") {
			return slices.Concat(argv[:i], []string{c.script, c.folder}, argv[i:]), nil
		}
	}
	return nil, errNoPython
}

// withInterpreter spells out the interpreter that a script names in its first line, as installed programs do.
func withInterpreter(argv []string) []string {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return argv
	}
	file, err := os.Open(path)
	if err != nil {
		return argv
	}
	defer file.Close()
	first, _, _ := bufio.NewReader(file).ReadLine()
	interpreter, isScript := strings.CutPrefix(string(first), "#!")
	if !isScript {
		return argv
	}
	return slices.Concat(strings.Fields(interpreter), []string{path}, argv[1:])
}

// read returns what the processes have reached, with each file once.
func (c *commandCoverage) read() ([]FileCoverage, error) {
	names, _ := os.ReadDir(c.folder) // It is missing if no process has ended.
	var all []FileCoverage
	for _, name := range names {
		if filepath.Ext(name.Name()) != ".json" {
			continue // The process was killed while it wrote.
		}
		data, err := os.ReadFile(filepath.Join(c.folder, name.Name()))
		var got struct{ Files map[string]FileCoverage }
		if err == nil {
			err = json.Unmarshal(data, &got)
		}
		if err != nil {
			return nil, fmt.Errorf("read the reference's coverage: %w", err)
		}
		for path, file := range got.Files {
			file.Path = path
			i := slices.IndexFunc(all, func(known FileCoverage) bool { return known.Path == path })
			if i < 0 {
				all = append(all, file)
				continue
			}
			all[i].Reached = slices.Compact(slices.Sorted(slices.Values(append(all[i].Reached, file.Reached...))))
		}
	}
	return all, nil
}
