package main

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// repository names no registry that a runtime could pull a stranger's image from.
const repository = "localhost/benchpipe"

// newImage returns an image with the tools in /bin, an empty /tmp, and the
// licence notices where a package would have them.
func newImage(tools, licenses, arch, version string) (v1.Image, error) {
	toolsLayer, err := layerOf(tools, "bin/", 0o755,
		tar.Header{Typeflag: tar.TypeDir, Name: "bin/", Mode: 0o755},
		tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777})
	if err != nil {
		return nil, err
	}
	licensesLayer, err := layerOf(licenses, "usr/share/doc/benchpipe/licenses/", 0o644)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS: "linux", Architecture: arch, Created: v1.Time{Time: time.Unix(0, 0).UTC()}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/bin/bench-run"}, User: "65534:65534", WorkingDir: "/tmp", Env: []string{"PATH=/bin", "HOME=/tmp"},
			Labels: map[string]string{"org.opencontainers.image.title": "benchpipe", "org.opencontainers.image.version": version},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, licensesLayer, toolsLayer)
}

// layerOf returns a layer with what tarOf archives.
func layerOf(root, prefix string, mode int64, folders ...tar.Header) (v1.Layer, error) {
	files, err := tarOf(root, prefix, mode, folders...)
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files)), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// writeArchive writes the image as an OCI layout in a tar file.
func writeArchive(path string, image v1.Image, tag string) error {
	folder, err := os.MkdirTemp("", "image")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	index, err := layout.Write(folder, empty.Index)
	if err != nil {
		return err
	}
	names := map[string]string{"org.opencontainers.image.ref.name": tag, "io.containerd.image.name": repository + ":" + tag}
	if err := index.AppendImage(image, layout.WithAnnotations(names)); err != nil {
		return err
	}
	if err := addDockerManifest(index, image, repository+":"+tag); err != nil {
		return err
	}
	archive, err := tarOf(folder, "", 0o644)
	if err != nil {
		return err
	}
	return os.WriteFile(path, archive, 0o644)
}

// addDockerManifest makes the layout an archive as docker save writes it, too.
// Some tools read only that, and Debian 12's skopeo unless it is run by root.
func addDockerManifest(folder layout.Path, image v1.Image, name string) error {
	manifest, err := image.Manifest()
	if err != nil {
		return err
	}
	blob := func(d v1.Descriptor) string { return "blobs/" + d.Digest.Algorithm + "/" + d.Digest.Hex }
	entry := tarball.Descriptor{Config: blob(manifest.Config), RepoTags: []string{name}}
	for _, layer := range manifest.Layers {
		entry.Layers = append(entry.Layers, blob(layer))
	}
	text, err := json.Marshal(tarball.Manifest{entry})
	if err != nil {
		return err
	}
	return folder.WriteFile("manifest.json", text, 0o644)
}
