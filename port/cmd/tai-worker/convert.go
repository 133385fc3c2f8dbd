package main

import (
	"taidiff/port/py"
	"taidiff/port/py/worker"
)

// raising gives a function's errors the class that the reference raises.
func raising(class string, f worker.Function) worker.Function {
	return func(c *worker.Call) (any, error) {
		result, err := f(c)
		if err != nil {
			return nil, py.Errorf(class, "%v", err)
		}
		return result, nil
	}
}

// valueOrMessage is the result of a reference that returns an error's message in place of raising.
func valueOrMessage[T any](value T, err error) any {
	if err != nil {
		return err.Error()
	}
	return value
}

// environment turns a dict of variables into the form that the port takes.
func environment(variables *py.Dict) map[string]string {
	env := map[string]string{}
	for name, value := range variables.All() {
		env[name] = py.Str(value)
	}
	return env
}
