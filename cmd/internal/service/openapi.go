package service

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
)

type object = map[string]any

// OpenAPI describes the operations as POST requests under a prefix, such as "/v1/".
func OpenAPI(prefix string) any {
	content := func(schema object) object { return object{"application/json": object{"schema": schema}} }
	paths := object{}
	for _, op := range table {
		request := schemaOf(op.request().blank.Type(), true)
		request["examples"] = []json.RawMessage{json.RawMessage(op.example)}
		paths[prefix+op.name] = object{"post": object{
			"operationId": strings.ReplaceAll(op.name, "/", "_"),
			"summary":     op.summary,
			"description": [...]string{0: "Needs no particular model.", anIndex: "Needs an index.", aSpace: "Needs a space.", anIndex | aSpace: "Needs an index and a space."}[op.needs&^anySpace],
			"requestBody": object{"required": true, "content": content(request)},
			"responses": object{
				"200":     object{"description": "The answer.", "content": content(schemaOf(op.response, false))},
				"default": object{"description": "Why there is no answer.", "content": content(object{"$ref": "#/components/schemas/Error"})},
			},
		}}
	}
	return object{
		"openapi":    "3.1.0",
		"info":       object{"title": "lexspace", "version": strings.Trim(prefix, "/")},
		"servers":    []object{{"url": "."}}, // beside this description, under whatever path a proxy gives it
		"paths":      paths,
		"components": object{"schemas": object{"Error": schemaOf(reflect.TypeFor[Error](), false)}},
	}
}

func jsonType(t reflect.Type) string {
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return "string"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return jsonType(t.Elem())
	case reflect.Struct, reflect.Map:
		return "object"
	case reflect.Slice, reflect.Array:
		return "array"
	case reflect.String:
		return "string"
	case reflect.Bool:
		return "boolean"
	case reflect.Float32, reflect.Float64:
		return "number"
	}
	return "integer"
}

// schemaOf returns the JSON Schema of a type, as a request or as a response.
func schemaOf(t reflect.Type, request bool) object {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	schema := object{"type": jsonType(t)}
	if schema["type"] == "array" {
		schema["items"] = schemaOf(t.Elem(), request)
	} else if t.Kind() == reflect.Struct {
		properties, required := object{}, []string{}
		for _, f := range fieldsOf(t) {
			properties[f.name] = f.schema(request)
			if request && f.required() || !request && !f.omitted {
				required = append(required, f.name)
			}
		}
		schema["properties"], schema["required"] = properties, required
		if request {
			schema["additionalProperties"] = false
		}
	}
	return schema
}

func (f *field) schema(request bool) object {
	schema := schemaOf(f.Type, request)
	if doc := f.Tag.Get("doc"); doc != "" {
		schema["description"] = doc
	}
	if f.fallback != nil {
		schema["default"] = f.fallback
	}
	if len(f.enum) > 0 {
		schema["enum"] = f.enum
	}
	switch kind := schema["type"]; {
	case f.limited && kind == "string":
		schema["minLength"], schema["maxLength"] = f.least, f.most
	case f.limited && kind == "array":
		schema["minItems"], schema["maxItems"] = f.least, f.most
	case f.limited:
		schema["minimum"], schema["maximum"] = f.least, f.most
	case !request && !f.omitted && f.Type.Kind() == reflect.Slice && f.Tag.Get("doc") == "":
		schema["type"] = []string{"array", "null"} // a library's empty list may be nil
	}
	return schema
}
