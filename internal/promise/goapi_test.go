package promise

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestTheGoAPIOnlyGrows(t *testing.T) {
	var public []string
	for _, p := range goList(t, "./...") {
		if p.Name != "main" && len(p.GoFiles) > 0 && !strings.Contains(p.ImportPath, "/internal/") {
			public = append(public, p.ImportPath)
		}
	}
	api := newGoAPI()
	for _, p := range goList(t, append([]string{"-export"}, public...)...) {
		compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(p.Export) })
		pkg, err := compiled.Import(p.ImportPath)
		if err != nil {
			t.Fatal(err)
		}
		api.addPackage(pkg)
	}
	Keep(t, "testdata/go.txt", api.facts)
}

func TestOnlyABreakLosesAGoFact(t *testing.T) {
	factsOf := func(source string) []string {
		set := token.NewFileSet()
		file, err := parser.ParseFile(set, "", "package p;"+source, 0)
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := new(types.Config).Check(module+"/p", set, []*ast.File{file}, nil)
		if err != nil {
			t.Fatal(err)
		}
		api := newGoAPI()
		api.addPackage(pkg)
		return api.facts
	}
	for _, change := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F(a int, f func(b int)) {}", "func F(x int, g func(y int)) {}; func G() {}", false},
		{"func F(a int) {}", "func F(a int, b ...int) {}", true},
		{"func F() {}", "func f() {}", true},
		{"type T struct{ A int }", "type T struct{ A, B, c int }", false},
		{"type T struct{ A int }", "type T struct{ A int; b []int }", true},
		{"type T struct{ A int `json:\"a\"` }", "type T struct{ A int `json:\"b\"` }", true},
		{"type T struct{ A int `doc:\"a\"` }", "type T struct{ A int `doc:\"b\"` }", false},
		{"type T int; func (T) M() {}", "type T int; func (*T) M() {}", true},
		{"type T int; func (*T) M() {}", "type T int; func (T) M() {}", false},
		{"type I interface{ M() }", "type I interface{ M(); N() }", true},
		{"type I interface{ M(); m() }", "type I interface{ M(); N(); m() }", false},
		{"type t struct{ A int }; func F() []*t { return nil }", "type t struct{}; func F() []*t { return nil }", true},
		{"type t struct{ A int }; type T struct{ t }", "type t struct{}; type T struct{ t }", true},
		{`const C = "done"`, `const C = "finished"`, true},
		{"const Limit = 10", "const Limit = 20", false},
	} {
		if lost := without(factsOf(change.before), factsOf(change.after)); (len(lost) > 0) != change.breaks {
			t.Errorf("from %s to %s, these are lost: %q", change.before, change.after, lost)
		}
	}
}

// goAPI writes out what a program can rely on, including the hidden types that exported names lead to.
type goAPI struct {
	facts []string
	seen  map[string]bool
}

func newGoAPI() *goAPI { return &goAPI{seen: map[string]bool{}} }

func (g *goAPI) add(format string, args ...any) {
	g.facts = append(g.facts, fmt.Sprintf(format, args...))
}

func (g *goAPI) addPackage(pkg *types.Package) {
	g.add("%s is %s", pkg.Name(), pkg.Path())
	for _, name := range pkg.Scope().Names() {
		object, full := pkg.Scope().Lookup(name), pkg.Name()+"."+name
		if !object.Exported() {
			continue
		}
		spelt := g.spell(object.Type())
		switch object := object.(type) {
		case *types.Const:
			// A bare number is a limit or a default, which may be corrected.
			if spelt != "untyped int" && spelt != "time.Duration" {
				spelt += " = " + object.Val().ExactString()
			}
			g.add("%s const %s", full, spelt)
		case *types.Var:
			g.add("%s var %s", full, spelt)
		case *types.Func:
			g.add("%s %s", full, spelt)
		case *types.TypeName:
			if object.IsAlias() {
				g.add("%s = %s", full, spelt)
			}
		}
	}
}

// spell writes a type without the names of parameters, which may change.
func (g *goAPI) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Pointer:
		return "*" + g.spell(t.Elem())
	case *types.Slice:
		return "[]" + g.spell(t.Elem())
	case *types.Map:
		return "map[" + g.spell(t.Key()) + "]" + g.spell(t.Elem())
	case *types.Signature:
		params := g.spellEach(t.Params())
		if last := len(params) - 1; t.Variadic() {
			params[last] = "..." + strings.TrimPrefix(params[last], "[]")
		}
		return strings.TrimSuffix(fmt.Sprintf("func(%s) (%s)", strings.Join(params, ", "), strings.Join(g.spellEach(t.Results()), ", ")), " ()")
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			g.spell(argument)
		}
		g.addType(t.Origin())
	}
	return types.TypeString(types.Unalias(t), (*types.Package).Name)
}

func (g *goAPI) spellEach(variables *types.Tuple) (spelt []string) {
	for variable := range variables.Variables() {
		spelt = append(spelt, g.spell(variable.Type()))
	}
	return spelt
}

func (g *goAPI) addType(t *types.Named) {
	name := types.TypeString(t, (*types.Package).Name)
	if pkg := t.Obj().Pkg(); pkg == nil || !strings.HasPrefix(pkg.Path(), module) || g.seen[name] {
		return
	}
	g.seen[name] = true
	switch under := t.Underlying().(type) {
	case *types.Struct:
		g.addFields(name, under)
		if g.add("%s struct", name); types.Comparable(t) {
			g.add("%s struct, comparable", name)
		}
	case *types.Interface:
		var methods []string
		for method := range under.Methods() {
			methods = append(methods, method.Name())
		}
		// A new method would break whoever implements it.
		if !slices.ContainsFunc(methods, func(method string) bool { return !token.IsExported(method) }) {
			g.add("%s interface of just %s", name, methods)
		}
	default:
		g.add("%s type %s", name, g.spell(under))
	}
	for suffix, receiver := range map[string]types.Type{"": t, ", by pointer": types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				g.add("%s.%s method %s%s", name, method.Obj().Name(), g.spell(method.Type()), suffix)
			}
		}
	}
}

func (g *goAPI) addFields(name string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if inner, isStruct := field.Type().Underlying().(*types.Struct); isStruct && field.Embedded() && !field.Exported() {
			g.addFields(name, inner)
		}
		// A task's state is exported only to be stored, and its samples hold it.
		if !field.Exported() || name+"."+field.Name() == "agent.Task.State" {
			continue
		}
		fact := fmt.Sprintf("%s.%s field %s", name, field.Name(), g.spell(field.Type()))
		if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); key != "" && key != "-" {
			fact += ", in JSON " + key
		}
		g.add("%s", fact)
	}
}
