package baseline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// git runs a command in dir, and returns its output. An index that is not "" takes the place of the repository's.
func git(ctx context.Context, dir, index string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	if index != "" {
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+index)
	}
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(failed.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// resolve returns the root of the work tree that holds dir, and the commit that a revision names.
func resolve(ctx context.Context, dir, revision string) (root, commit string, err error) {
	root, err = git(ctx, dir, "", "rev-parse", "--show-toplevel")
	if err != nil {
		return "", "", fmt.Errorf("--baseline needs git, and a project that lies in a git repository: %w", err)
	}
	commit, err = git(ctx, root, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err == nil {
		return root, commit, nil
	}
	cure := "check its name, or get it with `git fetch`"
	if shallow, _ := git(ctx, root, "", "rev-parse", "--is-shallow-repository"); shallow == "true" {
		cure = "the clone is shallow, so run `git fetch --unshallow` (in GitHub Actions, check out with fetch-depth: 0)"
	}
	return "", "", fmt.Errorf("the baseline %q is not a commit of this repository; %s", revision, cure)
}

// unpack writes a commit's files into a folder, with those of the submodules that the work tree has.
// It uses an index of its own, because `git archive` leaves out files that are marked export-ignore.
func unpack(ctx context.Context, root, commit, to string) error {
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	index := filepath.Join(to, ".diffrun-index")
	defer os.Remove(index)
	var listing string
	for _, args := range [][]string{
		{"-c", "core.sparseCheckout=false", "read-tree", commit},
		{"checkout-index", "--all", "--force", "--prefix=" + to + "/"},
		{"ls-files", "--stage", "-z"},
	} {
		var err error
		listing, err = git(ctx, root, index, args...)
		if err != nil {
			return fmt.Errorf("cannot unpack commit %.12s of %s: %w", commit, root, err)
		}
	}
	for line := range strings.SplitSeq(listing, "\x00") {
		fields, path, _ := strings.Cut(line, "\t")
		rest, isSubmodule := strings.CutPrefix(fields, "160000 ")
		if _, err := os.Stat(filepath.Join(root, path, ".git")); !isSubmodule || err != nil {
			continue
		}
		if err := unpack(ctx, filepath.Join(root, path), strings.Fields(rest)[0], filepath.Join(to, path)); err != nil {
			return err
		}
	}
	return nil
}
