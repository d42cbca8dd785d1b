package order

import "testing"

func TestWhatPythonUsesToReachOutside(t *testing.T) {
	for source, want := range map[string]string{
		`plpy.execute("select * from requests")`:          "",
		`plpy.execute("delete from http where n = 1")`:    "",
		"from urllib.parse import urlparse, quote":        "",
		"import json, urllib.parse as p":                  "",
		"from urllib import parse":                        "",
		"from http import HTTPStatus":                     "",
		"open = row['open']":                              "",
		"from requests import get":                        "requests",
		"from requests.sessions import *":                 "requests",
		"from botocore.vendored import requests":          "requests",
		"import json as j, socket":                        "socket",
		"if True: import subprocess":                      "subprocess",
		"import urllib.parse, urllib.request":             "urllib",
		"from urllib import (parse,\n request)":           "urllib",
		"from http import client":                         "http",
		"import urllib.parse\nurllib.request.Request(to)": "urllib.request",
		"f = open('x')":                                   "open",
	} {
		if got := (routine{Language: "plpython3u", Source: source}).outsideAction(); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
