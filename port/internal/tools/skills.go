package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/host"
	"taidiff/port/internal/ospath"
	"taidiff/port/internal/skills"
	"taidiff/port/py"
	"taidiff/port/py/posixpath"
)

const maxSkillDescription = 1024

var skillsPort = host.Port[*skills.Port]{Name: "skills", Wire: skills.NewPort}

// withPort makes a handler that opens a port before all else.
func withPort[T any](
	port host.Port[T], handler func(context.Context, T, *agent.Call, agent.Args) (string, error),
) agent.Handler {
	return func(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
		service, err := port.Of(call.Host)
		if err != nil {
			return "", err
		}
		return handler(ctx, service, call, args)
	}
}

func listSkills(_ context.Context, port *skills.Port, call *agent.Call, _ agent.Args) (string, error) {
	return cmp.Or(skillListing(call.Agent, port), "[no skills]"), nil
}

func skillsSection(a *agent.Agent) (string, error) {
	port, err := skillsPort.Of(a.Host)
	if _, unwired := errors.AsType[host.PortNotWired](err); unwired {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	if listing := skillListing(a, port); listing != "" {
		return data.Prompt("SKILLS_PROMPT") + "\n" + listing, nil
	}
	return "", nil
}

func skillListing(a *agent.Agent, port *skills.Port) string {
	folders := port.Folders()
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if skill, err := skills.Read(folders[name]); err != nil {
			lines = append(lines, fmt.Sprintf("%s: [%v]", name, err))
		} else {
			description := py.Slice(a.Store.Redact(skill.Description), 0, maxSkillDescription)
			lines = append(lines, name+": "+cmp.Or(description, "[no description]"))
		}
	}
	return strings.Join(lines, "\n")
}

func loadSkill(_ context.Context, port *skills.Port, _ *agent.Call, args agent.Args) (string, error) {
	name, folders := args.Str("name"), port.Folders()
	folder, ok := folders[name]
	if !ok {
		return "", fmt.Errorf("no skill %s; known: %s",
			py.Repr(name), cmp.Or(strings.Join(slices.Sorted(maps.Keys(folders)), ", "), "none"))
	}
	if args.Has("file") {
		return skills.ReadText(folder, args.Str("file"))
	}
	skill, err := skills.Read(folder)
	if err != nil {
		return "", err
	}
	result := fmt.Sprintf("Skill %s, in %s\n\n%s", name, py.FSDecode(folder), skill.Instructions)
	files, err := skills.OtherFiles(folder)
	if len(files) > 0 {
		result += "\n\nIts other files:\n" + strings.Join(files, "\n")
	}
	return result, err
}

func createSkill(ctx context.Context, port *skills.Port, call *agent.Call, args agent.Args) (string, error) {
	skill := skills.Skill{
		Name:         args.Str("name"),
		Description:  args.Str("description"),
		Instructions: args.Str("instructions"),
	}
	if err := skills.CheckName(skill.Name); err != nil {
		return "", err
	}
	if err := call.Host.Approval.Require(ctx, "creating the skill "+py.Repr(skill.Name)+replacingSkill(args)); err != nil {
		return "", err
	}
	var old []byte
	if folder, exists := port.Folders()[skill.Name]; exists {
		old, _ = readRegular(posixpath.Join(folder, "SKILL.md")) // What cannot be read has shown no mask.
	}
	if err := refusePlaceholders(call, string(old), skill.Format()); err != nil {
		return "", err
	}
	folder, err := port.Create(skill, args.Bool("replace"))
	return "created " + py.FSDecode(folder), err
}

func installSkill(ctx context.Context, port *skills.Port, call *agent.Call, args agent.Args) (string, error) {
	source, err := fullPath(call, args.Str("source"))
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(source); err != nil {
		return "", ospath.Error(err, source)
	}
	label, err := sourceLabel(call, args.Str("source"), source)
	if err != nil {
		return "", err
	}
	if err := call.Host.Approval.Require(ctx, "installing a skill from "+label+replacingSkill(args)); err != nil {
		return "", err
	}
	folder, err := port.Install(source, args.Str("name"), args.Bool("replace"))
	return "installed " + py.FSDecode(folder), err
}

func replacingSkill(args agent.Args) string {
	if args.Bool("replace") {
		return ", in place of any of that name"
	}
	return ""
}
