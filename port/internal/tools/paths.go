// Package tools holds the tool families, a file for each. features.go lists what they add to the turn loop.
package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

// fullPath joins a path from the model to the workspace. Nothing is expanded or normalised.
func fullPath(call *agent.Call, path string) (string, error) {
	if strings.Contains(path, "\x00") {
		return "", errors.New("a path cannot hold a NUL character")
	}
	if first, _, _ := strings.Cut(path, "/"); first == "~" {
		home := text.WellFormed(py.FSDecode(cmp.Or(call.Host.Env["HOME"], "the home folder")))
		return "", fmt.Errorf("~ is not expanded in a path; write out %s, or ./~ for a folder of that name", home)
	}
	return posixpath.Join(call.Host.Workspace, path), nil
}

// readablePath gives the full path of something that exists. That takes approval outside the workspace, and in a
// TAI_HOME that lies within it, as ~/.tai does in ~.
func readablePath(ctx context.Context, call *agent.Call, path string) (string, error) {
	full, err := fullPath(call, path)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(full); err != nil {
		return "", ospath.Error(err, full)
	}
	if err := requireRegular(full); err != nil {
		return "", err
	}
	resolved, err := ospath.RealPath(full)
	if err != nil {
		return "", err
	}
	workspace, home := call.Host.Workspace, homeOf(call)
	if holdsPath(workspace, resolved) && (!holdsPath(home, resolved) || holdsPath(home, workspace)) {
		return full, nil
	}
	return full, call.Host.Approval.Require(ctx, "reading "+ospath.Repr(resolved))
}

// homeOf gives the folder of the agent's state, which is known, since the vault is open.
func homeOf(call *agent.Call) string {
	home, _ := call.Host.Home()
	return posixpath.Join(call.Host.Workspace, home)
}

// holdsPath reports whether path is folder or lies in it, once links are followed.
func holdsPath(folder, path string) bool {
	folder, folderErr := ospath.RealPath(folder)
	path, pathErr := ospath.RealPath(path)
	return folderErr == nil && pathErr == nil && strings.HasPrefix(path+"/", posixpath.Join(folder, ""))
}

// requireRegular refuses a pipe or a device, on which a tool could wait for ever. Other faults are left to open.
func requireRegular(full string) error {
	if info, err := os.Stat(full); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return fmt.Errorf("%s is not a regular file", ospath.Repr(full))
	}
	return nil
}
