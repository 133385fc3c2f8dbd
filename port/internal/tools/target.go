package tools

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/ospath"
	"taidiff/port/py/posixpath"
)

// target is a file that a tool is about to change, as it was before the user was asked.
type target struct {
	path  string // as the model gave it
	full  string
	label string // for a question: the path, and where it leads if it goes through a link

	stat   func(string) (os.FileInfo, error)
	before os.FileInfo // nil if there was no such file
}

// fileTarget is for writing, which follows a link.
func fileTarget(call *agent.Call, path string) (target, error) {
	full, err := fullPath(call, path)
	if err != nil {
		return target{}, err
	}
	if err := requireRegular(full); err != nil {
		return target{}, err
	}
	resolved, err := ospath.RealPath(full)
	if err != nil {
		return target{}, err
	}
	return newTarget(call, path, full, resolved, os.Stat)
}

// entryTarget is for deleting or replacing the name itself, even if it is a link.
func entryTarget(call *agent.Call, path, full string) (target, error) {
	folder, name := posixpath.Split(full)
	resolved, err := ospath.RealPath(folder)
	if err != nil {
		return target{}, err
	}
	return newTarget(call, path, full, posixpath.Join(resolved, name), os.Lstat)
}

// sourceLabel names a file or folder that is to be copied, as a target's label does.
func sourceLabel(call *agent.Call, path, full string) (string, error) {
	resolved, err := ospath.RealPath(full)
	if err != nil {
		return "", err
	}
	source, err := newTarget(call, path, full, resolved, os.Stat)
	return source.label, err
}

func newTarget(call *agent.Call, path, full, resolved string, stat func(string) (os.FileInfo, error)) (target, error) {
	workspace, err := ospath.RealPath(call.Host.Workspace)
	t := target{path: path, full: full, label: ospath.Repr(path), stat: stat}
	if resolved != filepath.Clean(posixpath.Join(workspace, path)) {
		t.label += " (by a link, " + ospath.Repr(resolved) + ")"
	}
	t.before, _ = stat(full)
	return t, err
}

// approve asks the user, whose yes holds only for the file as it was.
func (t target) approve(ctx context.Context, call *agent.Call, action string) error {
	if err := call.Host.Approval.Require(ctx, action); err != nil {
		return err
	}
	return t.requireUnchanged()
}

func (t target) requireUnchanged() error {
	now, _ := t.stat(t.full)
	if now == nil && t.before == nil ||
		os.SameFile(now, t.before) && now.Size() == t.before.Size() && now.ModTime().Equal(t.before.ModTime()) {
		return nil
	}
	return fmt.Errorf("%s was changed meanwhile, so it is left as it is; look at it again", ospath.Repr(t.path))
}

// write makes the folders that the file needs.
func (t target) write(content []byte) error {
	if err := t.requireUnchanged(); err != nil {
		return err
	}
	folder, _ := posixpath.Split(t.full)
	if err := ospath.MakeDirs(folder, 0o777); err != nil {
		return err
	}
	return ospath.WriteFile(t.full, content)
}
