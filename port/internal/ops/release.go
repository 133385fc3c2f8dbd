package ops

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"taidiff/port/internal/ospath"
)

// gitGrace is the time that an interrupted git gets to remove its locks.
const gitGrace = 2 * time.Second

// Release commits and tags a new version in the workspace's repository, and gives the commit's hash. After a
// failure or the end of ctx, the file and the branch are as they were, or note says that they are not. Nothing is
// ever pushed.
func (p *Port) Release(ctx context.Context, file string, bump Bump, now time.Time, note func(string)) (string, error) {
	gentle := *p
	gentle.shell = p.shell.WithGrace(gitGrace)
	gitUntil := func(ctx context.Context) gitFunc {
		return func(words ...string) (string, error) {
			dates := fmt.Sprintf("GIT_AUTHOR_DATE='@%[1]d +0000' GIT_COMMITTER_DATE='@%[1]d +0000'", now.Unix())
			return gentle.run(ctx, "git "+words[0], dates+" git "+commandLine(words...))
		}
	}
	git := gitUntil(ctx)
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
	head, err := git("rev-parse", "HEAD")
	if err != nil {
		return "", err
	}
	if err := ospath.WriteFile(file, []byte(bump.Text)); err != nil {
		return "", err
	}
	if _, err = git("commit", "--quiet", "--message", message, "--", pathspec); err == nil {
		_, err = git("tag", "--annotate", "--message", message, tag)
	}
	if err == nil {
		return git("rev-parse", "HEAD")
	}
	if err := undoRelease(gitUntil(context.WithoutCancel(ctx)), head, tag, file, before); err != nil {
		note(fmt.Sprintf("the release of %s is half done; going back to %s failed: %s", tag, head, err))
	}
	return "", err
}

type gitFunc func(words ...string) (string, error)

// undoRelease looks at how far the release got, since git may have been stopped after its work was done.
func undoRelease(git gitFunc, head, tag, file string, before []byte) error {
	now, err := git("rev-parse", "HEAD")
	if err != nil {
		return err
	}
	if now == head {
		return ospath.WriteFile(file, before)
	}
	tagged, err := git("tag", "--list", "--points-at", "HEAD", tag)
	if tagged != "" {
		_, err = git("tag", "--delete", tag)
	}
	if err == nil {
		_, err = git("reset", "--quiet", "--keep", head)
	}
	return err
}
