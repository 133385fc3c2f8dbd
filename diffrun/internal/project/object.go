package project

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"taidiff/cases"
	"taidiff/diffrun/internal/compare"
	"taidiff/gen"
)

// Object is one object suite: a class, with the arguments of its constructor and the methods to call.
type Object struct {
	Name      string            `toml:"name"`
	Reference string            `toml:"reference"`
	Args      []any             `toml:"args"`
	Kwargs    map[string]any    `toml:"kwargs"`
	Fragments []string          `toml:"fragments"`
	Cases     *int              `toml:"cases"`
	Compare   compare.Mode      `toml:"compare"`
	Errors    compare.Errors    `toml:"errors"`
	Methods   []Method          `toml:"method"`
	Files     map[string]string `toml:"files"`
	Off       []cases.Channel   `toml:"off"`

	// Location is the file and line of the entry.
	Location string `toml:"-"`
}

// Method is one method, property or attribute of an Object.
type Method struct {
	Name    string         `toml:"name"`
	Args    []any          `toml:"args"`
	Kwargs  map[string]any `toml:"kwargs"`
	Compare compare.Mode   `toml:"compare"`
	Errors  compare.Errors `toml:"errors"`
}

// Constructor returns the call of the class as if it were a function's entry.
func (o *Object) Constructor() *Function {
	return &Function{
		Name: o.Name, Reference: cmp.Or(o.Reference, o.Name), Args: o.Args, Kwargs: o.Kwargs, Fragments: o.Fragments,
		Cases: o.Cases, Compare: o.Compare, Errors: o.Errors, Files: o.Files, Off: o.Off, Location: o.Location,
	}
}

// Function returns a method as if it were a function's entry. What it does not set is the object's.
func (o *Object) Function(m Method) *Function {
	return &Function{
		Name: m.Name, Reference: m.Name, Args: m.Args, Kwargs: m.Kwargs,
		Compare: cmp.Or(m.Compare, o.Compare), Errors: cmp.Or(m.Errors, o.Errors), Location: o.Location,
	}
}

// Generator returns the description of the suite's generated cases.
func (o *Object) Generator() gen.Object {
	generator := gen.Object{Constructor: gen.Method{Function: o.Constructor().Generator()}}
	for _, m := range o.Methods {
		generator.Methods = append(generator.Methods, gen.Method{Function: o.Function(m).Generator()})
	}
	return generator
}

// Object returns the object suite with this name, or nil.
func (p *Project) Object(name string) *Object {
	if i := slices.IndexFunc(p.Objects, func(o *Object) bool { return o.Name == name }); i >= 0 {
		return p.Objects[i]
	}
	return nil
}

func (p *Project) addObjects(objects []*Object, path string, data []byte) error {
	for i, o := range objects {
		o.Location = entryLocation(path, data, "object", i)
		o.Compare = cmp.Or(o.Compare, p.Compare)
		o.Errors = cmp.Or(o.Errors, compare.ErrorMessage)
		if err := p.checkObject(o); err != nil {
			return fmt.Errorf("%s: object %q: %w", o.Location, o.Name, err)
		}
		p.Objects = append(p.Objects, o)
	}
	return nil
}

func (p *Project) checkObject(o *Object) error {
	if err := p.checkEntry(o.Constructor()); err != nil {
		return err
	}
	if len(o.Methods) == 0 {
		return errors.New("it needs an [[object.method]]; to compare only the constructor, make it a [[function]]")
	}
	for i, m := range o.Methods {
		if m.Name == "" {
			return fmt.Errorf(`method %d needs a name = "..."`, i+1)
		}
		if slices.ContainsFunc(o.Methods[:i], func(other Method) bool { return other.Name == m.Name }) {
			return fmt.Errorf("the method %q is listed twice; remove one", m.Name)
		}
		if err := checkModes(o.Function(m)); err != nil {
			return fmt.Errorf("method %q: %w", m.Name, err)
		}
	}
	_, err := o.Generator().Compile()
	return err
}
