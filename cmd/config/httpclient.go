package config

import (
	"reflect"
	"strings"

	promconfig "github.com/prometheus/common/config"
)

// readHTTPClient reads Prometheus's HTTP client settings from among the keys of o. It
// follows their yaml tags instead of decoding them whole, because the decoder stops at
// the first mistake and quotes values, which here may be secrets.
func readHTTPClient(o *object) (client promconfig.HTTPClientConfig, valid bool) {
	problemsBefore := len(o.doc.problems)
	client = promconfig.DefaultHTTPClientConfig
	readStruct(o, reflect.ValueOf(&client).Elem())
	for _, err := range []error{client.Validate(), client.TLSConfig.Validate()} {
		if err != nil {
			o.fail("%v", err)
		}
	}
	client.SetDirectory(o.doc.dir)
	return client, len(o.doc.problems) == problemsBefore
}

func readStruct(o *object, v reflect.Value) {
	for field, value := range v.Fields() {
		if name, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); options == "inline" {
			readStruct(o, value)
		} else if name != "" {
			readSetting(o.key(name), value)
		}
	}
}

func readSetting(n node, v reflect.Value) {
	if !n.set() {
		return
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch target := v.Addr().Interface().(type) {
	case *promconfig.BasicAuth, *promconfig.Authorization, *promconfig.OAuth2, *promconfig.TLSConfig, *promconfig.Header:
		readStruct(n.object(), v)
	case *promconfig.Headers:
		target.Headers = map[string]promconfig.Header{}
		for _, e := range n.entries(strings.ToLower) {
			var header promconfig.Header
			readSetting(e.value, reflect.ValueOf(&header).Elem())
			target.Headers[e.key] = header
		}
	case *bool:
		read(n, target, boolean)
	case *string:
		read(n, target, text)
	default:
		// Secrets are taken as they stand, without the clean-up that other text gets.
		if n.yaml.Decode(target) != nil {
			n.fail("the value has the wrong form; write it as in Prometheus's http_config")
		}
	}
}
