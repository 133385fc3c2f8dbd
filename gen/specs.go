package gen

// This file lists every spec that a project file can name. To add one, write a type that implements spec, add a row
// here, and describe it in docs/generators.md.

// name is a spec that is written as a string, such as "int", or with bounds as { gen = "int", min = 0 }.
type name struct {
	compile func(t table, name string) (spec, error)
	// conversationOnly marks a spec that needs a workspace. Its values are safe for an agent to open, run or fetch.
	conversationOnly bool
}

var names = map[string]name{
	"text":         textName(plainText),
	"any-text":     textName(anyText),
	"ascii":        textName(textKind{pieces(asciiPiece), isASCII}),
	"line":         textName(lineText),
	"prose":        textName(proseText),
	"word":         textName(textKind{inBulk(drawWord), isWord}),
	"char":         textName(textKind{drawChar, isChar}),
	"html":         textName(htmlText),
	"markdown":     textName(markdownText),
	"url":          textName(unicodeText(inBulk(drawURL))),
	"percent-text": textName(unicodeText(pieces(percentPiece))),
	"shell":        textName(unicodeText(drawShell)),
	"path":         textName(textKind{inBulk(drawPath), isInnerPath}),
	"path-text":    textName(unicodeText(inBulk(drawPathText))),
	"glob":         textName(unicodeText(drawGlob)),
	"number-text":  textName(unicodeText(inBulk(drawNumberText))),
	"json":         textName(unicodeText(inBulk(drawJSONText))),
	"lines":        {compile: compileLines},
	"bytes":        {compile: compileBytes},
	"int":          {compile: compileInt},
	"float":        {compile: compileFloat},
	"any-float":    {compile: compileFloat},
	"bool":         fixedName(boolSpec),
	"null":         fixedName(nullSpec),
	"slice":        fixedName(sliceSpec{}),
	"value":        fixedName(plainValues),
	"any-value":    fixedName(anyValues),

	"datetime-text": textName(unicodeText(inBulk(drawDateTimeText))),
	"datetime":      fixedName(datetimeSpec),
	"date":          fixedName(dateSpec),
	"time":          fixedName(timeSpec),
	"timedelta":     fixedName(timedeltaSpec{}),
	"decimal":       fixedName(decimalSpec),
	"uuid":          fixedName(uuidSpec),
	"pathlib-path":  fixedName(pathlibPathSpec),

	"message":     fixedName(messageSpec),
	"messages":    fixedName(messagesSpec{}),
	"tool-call":   fixedName(toolCallSpec),
	"tool-schema": fixedName(toolSchemaSpec),
	"json-schema": fixedName(jsonSchemaSpec),

	"workspace-path":   workspaceName(workspacePath),
	"workspace-file":   workspaceName(workspaceFile),
	"workspace-folder": workspaceName(workspaceFolder),
	"workspace-glob":   workspaceName(workspaceGlob),
	"file-text":        workspaceName(fileText),
	"file-regex":       workspaceName(fileRegex),
	"tool-word":        workspaceName(toolWord),
	"command":          workspaceName(drawCommand),
	"server-url":       workspaceName(serverURL),
}

// form is a spec that is written as a table, such as { list = "int", max = 3 }. One key says which form it is.
type form struct {
	compile   func(c compiler, t table) (spec, error)
	otherKeys []string
}

// forms returns the forms by their keys. It cannot be a variable, because compiling a form refers back to it.
func forms() map[string]form {
	return map[string]form{
		"gen":      {compiler.gen, []string{"min", "max"}},
		"const":    {compiler.constant, nil},
		"json":     {compiler.json, nil},
		"choice":   {compiler.choice, nil},
		"one_of":   {compiler.oneOf, []string{"weights"}},
		"list":     {compiler.list, []string{"min", "max", "tag"}},
		"tuple":    {compiler.tuple, []string{"tag"}},
		"object":   {compiler.object, nil},
		"dict":     {compiler.dict, []string{"keys", "min", "max", "tag"}},
		"instance": {compiler.instance, []string{"of"}},
		"enum":     {compiler.enum, []string{"of"}},
		"concat":   {compiler.concat, nil},
		"join":     {compiler.join, []string{"sep", "min", "max"}},
		"pattern":  {compiler.pattern, nil},
		"json_of":  {compiler.jsonOf, nil},
		"bytes_of": {compiler.bytesOf, nil},
		"piece_of": {compiler.pieceOf, []string{"min", "max"}},
		"glob_of":  {compiler.globOf, nil},
		"index_of": {compiler.indexOf, []string{"min", "max"}},
		"schema":   {compiler.schema, nil},

		"pool":         {compiler.pool, []string{"of"}},
		"arguments_of": {compiler.argumentsOf, nil},
	}
}
