package tools

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/data"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/text"
	"taidiff/port/internal/vault"
	"taidiff/port/py"
)

const (
	maxSecretChars = 16384
	unnamedSecret  = "_"
)

var secretNameForm = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_.-]{0,63}$`)

// secretName gives the name as an environment variable can bear it.
func secretName(given string) (string, error) {
	if !secretNameForm.MatchString(given) {
		return "", errors.New("a secret's name is up to 64 ASCII letters, digits and _, and no digit comes first")
	}
	return strings.NewReplacer(".", "_", "-", "_").Replace(given), nil
}

func keepSecret(ctx context.Context, call *agent.Call, secret text.Secret) (string, error) {
	store := call.Agent.Store
	if err := checkSecret(store, secret); err != nil {
		return "", err
	}
	count, err := store.SavedHolding(secret)
	if err == nil && count > 0 {
		err = call.Host.Approval.Require(ctx, fmt.Sprintf("hiding the secret %s, which rewrites %d of your memories, records, links, bots and schedules",
			secret.Name, count))
	}
	if err != nil {
		return "", err
	}
	if err := store.HideSecret(secret); err != nil {
		return "", err
	}
	call.Agent.RedactHistory()
	live, err := store.LiveSecrets()
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(live, func(old text.Secret) bool { return old.Name == secret.Name && old != secret }) {
		if err := call.Host.Approval.Require(ctx, "replacing the secret "+secret.Name); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("stored %[1]s; write $%[1]s in a shell command to use it", secret.Name), store.SetSecret(secret)
}

func storeSecret(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	name, err := secretName(args.Str("name"))
	if err != nil {
		return "", err
	}
	return keepSecret(ctx, call, text.Secret{Name: name, Value: args.Str("value")})
}

func secretNames(store *vault.Store) (names []string, err error) {
	live, err := store.LiveSecrets()
	for _, secret := range live {
		names = append(names, secret.Name)
	}
	return names, err
}

func listSecrets(_ context.Context, call *agent.Call, _ agent.Args) (string, error) {
	names, err := secretNames(call.Agent.Store)
	if len(names) == 0 {
		return "[no secrets]", err
	}
	return strings.Join(names, "\n"), nil
}

func deleteSecret(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	name, err := secretName(args.Str("name"))
	if err != nil {
		return "", err
	}
	names, err := secretNames(call.Agent.Store)
	if err != nil {
		return "", err
	}
	if !slices.Contains(names, name) {
		return "", fmt.Errorf("no secret is named %s", py.Repr(name))
	}
	if err := call.Host.Approval.Require(ctx, "deleting the secret "+name); err != nil {
		return "", err
	}
	return "deleted " + name, call.Agent.Store.RetireSecret(name)
}

// checkSecret refuses a value that could not be hidden or used. No message repeats it.
func checkSecret(store *vault.Store, secret text.Secret) error {
	core := py.Strip(secret.Value)
	if py.Len(core) < text.MinSecretChars || py.Len(secret.Value) > maxSecretChars || strings.Contains(secret.Value, "\x00") {
		return fmt.Errorf("a secret has %d to %d characters, and no NUL", text.MinSecretChars, maxSecretChars)
	}
	if strings.Contains(text.ProtocolWords, core) || strings.Contains(py.Dumps(data.Value("TOOL_SCHEMAS")), core) {
		return errors.New("that value is part of every request, so it cannot be hidden")
	}
	if strings.Contains(secret.Value, text.MaskStart) {
		return errors.New("that is the mask of a secret, not its value; ask the user for the value")
	}
	known, err := store.KnownSecrets()
	if err != nil {
		return err
	}
	for _, other := range append(known, secret) {
		if strings.Contains(text.Mask(other.Name), core) || strings.Contains(text.Mask(secret.Name), py.Strip(other.Value)) {
			return errors.New("the name of a secret would give a value away; choose another")
		}
	}
	return nil
}

// hideEarly hides what a reply is about to store before the reply is recorded, even if the call will fail.
// A value that saved rows hold is left to the call, which asks first.
func hideEarly(a *agent.Agent, reply llm.Reply) error {
	for _, request := range reply.Calls {
		if request.Name != "store_secret" {
			continue
		}
		args, err := text.LoadJSON(request.Arguments)
		if err != nil {
			continue
		}
		secret := text.Secret{Value: text.WellFormed(text.Member[string](args, "value"))}
		secret.Name, err = secretName(text.Member[string](args, "name"))
		if err != nil || checkSecret(a.Store, secret) != nil {
			secret.Name = unnamedSecret
		}
		if checkSecret(a.Store, secret) != nil {
			continue
		}
		count, err := a.Store.SavedHolding(secret)
		if err == nil && (count == 0 || a.Host.Approval.ApproveAll) {
			err = a.Store.HideSecret(secret)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// redactedError is an error in other words.
type redactedError struct {
	cause   error
	message string
}

func (e redactedError) Error() string { return e.message }
func (e redactedError) Unwrap() error { return e.cause }

func redactTurn(ctx context.Context, a *agent.Agent, rest agent.Turn, prompt string) (string, error) {
	answer, err := rest(ctx, prompt)
	if err != nil {
		err = redactedError{err, a.Store.Redact(err.Error())}
	}
	a.RedactHistory()
	if ui, ok := a.Host.UI.(*vault.RedactingUI); ok {
		ui.Flush()
	}
	return answer, err
}
