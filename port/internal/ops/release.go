package ops

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"taidiff/port/internal/ospath"
)

// Release commits and tags a new version in the workspace's repository, and gives the commit's hash. After a
// failure, the file and the branch are as they were. Nothing is ever pushed.
func (p *Port) Release(ctx context.Context, file string, bump Bump, now float64) (string, error) {
	git := func(words ...string) (string, error) {
		dates := fmt.Sprintf("GIT_AUTHOR_DATE='@%[1]d +0000' GIT_COMMITTER_DATE='@%[1]d +0000'", int64(now))
		return p.run(ctx, "git "+words[0], dates+" git "+commandLine(words...))
	}
	tag, message, pathspec := "v"+bump.New, "Release "+bump.New, ":(literal)"+file
	if changes, err := git("status", "--porcelain", "--untracked-files=no"); err != nil || changes != "" {
		return "", cmp.Or(err, fmt.Errorf("commit or stash these changes first:\n%s", changes))
	}
	if tracked, err := git("ls-files", "--", pathspec); err != nil || tracked == "" {
		return "", cmp.Or(err, fmt.Errorf("git does not track %s", ospath.Repr(file)))
	}
	if tags, err := git("tag", "--list", tag); err != nil || tags != "" {
		return "", cmp.Or(err, fmt.Errorf("the tag %s exists already", tag))
	}
	before, err := os.ReadFile(file)
	if err != nil {
		return "", ospath.Error(err, file)
	}
	if err = ospath.Error(os.WriteFile(file, []byte(bump.Text), 0o666), file); err == nil {
		_, err = git("commit", "--quiet", "--message", message, "--", pathspec)
	}
	if err != nil {
		return "", cmp.Or(ospath.Error(os.WriteFile(file, before, 0o666), file), err)
	}
	if _, err := git("tag", "--annotate", "--message", message, tag); err != nil {
		_, undoErr := git("reset", "--quiet", "--keep", "HEAD~")
		return "", cmp.Or(undoErr, err)
	}
	return git("rev-parse", "HEAD")
}
