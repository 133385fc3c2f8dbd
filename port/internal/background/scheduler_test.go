package background_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestProcessesShareJobsAndRunEachOnce(t *testing.T) {
	const jobs, processes = 12, 4
	eachPair(t, func(t *testing.T, first, second string) {
		// No job ends until every process is inside one, so they all race for the rest.
		var begun atomic.Int32
		crowd := make(chan struct{})
		s := newSite(t, func(ctx context.Context, prompt string, _ int) {
			if !strings.HasPrefix(prompt, "job") {
				return
			}
			if begun.Add(1) == processes {
				close(crowd)
			}
			select {
			case <-crowd:
			case <-ctx.Done():
			}
		})
		s.addDueJob(first, "job0", "job0")
		for n := 1; n < jobs; n++ {
			s.query(fmt.Sprintf("INSERT INTO schedules SELECT 'job%d', timing, 'job%[1]d', workspace, approved, due, runner,"+
				" attempts FROM schedules WHERE name = 'job0' RETURNING name", n))
		}
		var running sync.WaitGroup
		for n := range processes {
			running.Go(func() { s.run(s.command([]string{first, second}[n%2], "scheduler", "--once"), 0, ": ok: job") })
		}
		running.Wait()
		for n := range jobs {
			if got := s.requests(fmt.Sprint("job", n)); got != 1 {
				t.Errorf("job%d ran %d times", n, got)
			}
		}
		s.wantOutcomes(strings.TrimSpace(strings.Repeat("ok ", jobs)))
	})
}

// stuckSite never answers the first run of "job", and says when that has begun.
func stuckSite(t *testing.T, side string) (*site, <-chan struct{}) {
	begun := make(chan struct{})
	s := newSite(t, func(ctx context.Context, prompt string, nth int) {
		if prompt == "job" && nth == 1 {
			close(begun)
			<-ctx.Done()
		}
	})
	s.addDueJob(side, "job", "job")
	return s, begun
}

func TestOnlyADeadRunnersJobIsRecovered(t *testing.T) {
	eachPair(t, func(t *testing.T, first, second string) {
		s, begun := stuckSite(t, second)
		runner := s.command(first, "scheduler")
		s.must(runner.Start())
		s.await(begun)
		s.must(runner.Process.Signal(syscall.SIGSTOP)) // as slow as a live process can be
		s.run(s.command(second, "scheduler", "--once"), 0, "")
		s.run(s.command(second, "scheduler", "--list"), 0, "job (every 100d) running")
		s.wantOutcomes("")

		s.must(runner.Process.Kill())
		_ = runner.Wait() // it reports the kill
		s.run(s.command(second, "scheduler", "--once"), 0, "schedule job: lost")
		s.wantOutcomes("lost ok")
		if got := s.requests("job"); got != 2 {
			t.Errorf("the job began %d times, want 2", got)
		}
	})
}

func TestAnInterruptedJobStaysDue(t *testing.T) {
	eachSide(t, func(t *testing.T, side string) {
		s, begun := stuckSite(t, side)
		runner := s.command(side, "scheduler")
		s.must(runner.Start())
		s.await(begun)
		s.must(runner.Process.Signal(os.Interrupt))
		if err := runner.Wait(); runner.ProcessState.ExitCode() != 130 {
			t.Errorf("got %v, want code 130", err)
		}
		s.run(s.command(side, "scheduler", "--once"), 0, "schedule job: ok")
		s.wantOutcomes("lost ok")
	})
}

func TestAJobRunsInItsOwnWorkspace(t *testing.T) {
	eachSide(t, func(t *testing.T, side string) {
		s := newSite(t, nil)
		s.addDueJob(side, "mark", `shell {"command": "echo > mark"}`)
		cmd := s.command(side, "scheduler", "--once", "--yes")
		cmd.Env = append(cmd.Env, "TAI_HOME=.tai") // which would be another vault from the workspace
		s.run(cmd, 0, "schedule mark: ok: Exit code: 0")
		s.must(os.Remove(filepath.Join(s.workspace, "mark")))
		s.must(os.Remove(s.workspace))

		s.query("UPDATE schedules SET due = 1 RETURNING name")
		s.run(s.command(side, "scheduler", "--once"), 0, "schedule mark: error: its workspace")
	})
}

func TestSchedulerCommandLine(t *testing.T) {
	eachSide(t, func(t *testing.T, side string) {
		s := newSite(t, nil)
		s.addDueJob(side, "job", "ring \a")
		for _, c := range []struct {
			args string
			code int
			want string
		}{
			{"--list --once", 2, "--once"},
			{"job", 2, "job"},
			{"--show job", 0, `Prompt: ring \x07`},
			{"--show other", 1, "no schedule is named 'other'; known: job"},
			{"--remove other", 1, "no schedule is named 'other'; known: job"},
			{"--remove job", 0, ""},
			{"--list", 0, "No schedules."},
		} {
			s.run(s.command(side, strings.Fields("scheduler "+c.args)...), c.code, c.want)
		}
	})
}
