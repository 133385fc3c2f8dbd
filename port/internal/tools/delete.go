package tools

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/ospath"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

func deleteFile(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	path := args.Str("path")
	full, err := fullPath(call, path)
	if err != nil {
		return "", err
	}
	full = strings.TrimRight(full, "/") // with a final slash, a link would stand for its target
	if _, name := posixpath.Split(full); name == "" || name == "." || name == ".." {
		return "", fmt.Errorf("%s cannot be deleted; give the folder's own name", py.Repr(path))
	}
	info, err := os.Lstat(full)
	if err != nil {
		return "", ospath.Error(err, full)
	}
	entry, err := entryTarget(call, path, full)
	if err != nil {
		return "", err
	}
	action := "deleting " + entry.label
	if info.IsDir() {
		if err := checkFolderDeletion(call, args, full); err != nil {
			return "", err
		}
		action += " and all that is in it"
	}
	if err := entry.approve(ctx, call, action); err != nil {
		return "", err
	}
	return "deleted " + path, removeTree(ctx, full, info.IsDir())
}

func checkFolderDeletion(call *agent.Call, args agent.Args, full string) error {
	if holdsPath(full, call.Host.Workspace) || holdsPath(full, homeOf(call)) {
		return fmt.Errorf("%s holds the workspace or the agent's state, and cannot be deleted", py.Repr(args.Str("path")))
	}
	if args.Bool("recursive") {
		return nil
	}
	entries, err := os.ReadDir(full)
	if len(entries) > 0 {
		return fmt.Errorf("%s is a folder that is not empty; set recursive to delete all of it", py.Repr(args.Str("path")))
	}
	return ospath.Error(err, full)
}

// removeTree, unlike os.RemoveAll, goes in byte order and stops at the first failure, or when ctx ends.
func removeTree(ctx context.Context, full string, isDir bool) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !isDir {
		return ospath.Error(syscall.Unlink(full), full)
	}
	entries, err := os.ReadDir(full)
	if err != nil {
		return ospath.Error(err, full)
	}
	for _, entry := range entries {
		if err := removeTree(ctx, posixpath.Join(full, entry.Name()), entry.IsDir()); err != nil {
			return err
		}
	}
	return ospath.Error(syscall.Rmdir(full), full)
}
