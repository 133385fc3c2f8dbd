package stage

import (
	"os"
	"path/filepath"
)

const (
	noBytecodeVariable = "PYTHONDONTWRITEBYTECODE"
	bytecodeVariable   = "PYTHONPYCACHEPREFIX"
)

// cacheBytecode lets a command's Python keep its bytecode in the stage's cache, unless the project says otherwise.
func (s *Stage) cacheBytecode(command *Command, env map[string]string) {
	_, forAll := s.config.Env[noBytecodeVariable]
	_, forCommand := command.Env[noBytecodeVariable]
	if s.config.Bytecode == "" || forAll || forCommand {
		return
	}
	// Each script lays out its files at the same paths and with the same time, so their bytecode must not be kept.
	// A file in the place of their folder sees to that.
	blocker := filepath.Join(s.config.Bytecode, s.dir)
	if os.MkdirAll(filepath.Dir(blocker), 0o700) != nil || os.WriteFile(blocker, nil, 0o600) != nil {
		return
	}
	delete(env, noBytecodeVariable)
	if _, set := env[bytecodeVariable]; !set {
		env[bytecodeVariable] = s.config.Bytecode
	}
}
