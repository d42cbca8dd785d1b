package exporter

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// ParseAddress reads PORT or HOST:PORT. Without a host it is on loopback, since
// the metrics are open to whoever can connect.
func ParseAddress(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("want a port, or a host and a port, as in 9464 or 0.0.0.0:9464")
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

// A Server serves an Exporter's metrics.
type Server struct {
	// URL is where the metrics are.
	URL  string
	http *http.Server
}

// Serve listens at an address from ParseAddress. The caller must Close the server.
func (e *Exporter) Serve(address string) (*Server, error) {
	// Each scrape holds a copy of the metrics, so stuck ones must not pile up.
	const mostScrapes, patience = 16, 30 * time.Second
	registry := prometheus.NewRegistry()
	if err := registry.Register(e); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		MaxRequestsInFlight: mostScrapes,
		ErrorHandling:       promhttp.ContinueOnError, // One odd reading must not hide the rest.
	}))
	server := &http.Server{Handler: routes, ReadTimeout: patience, WriteTimeout: patience}
	go func() { _ = server.Serve(listener) }() // It ends with an error when it is closed.
	return &Server{URL: "http://" + listener.Addr().String() + "/metrics", http: server}, nil
}

// Close stops serving, without waiting for any scraper.
func (s *Server) Close() { _ = s.http.Close() }
