// Command image packs a folder of static tools, and one of their libraries' licence
// notices, into an OCI image archive, and prints the image's name.
// It needs no container daemon, base image or registry.
//
//	image TOOLS LICENSES ARCH VERSION OUTPUT.tar
package main

import (
	"fmt"
	"os"
	"regexp"
)

var notInTag = regexp.MustCompile(`[^\w.-]`)

func main() {
	if len(os.Args) != 6 {
		fmt.Fprintln(os.Stderr, "usage: image TOOLS LICENSES ARCH VERSION OUTPUT.tar")
		os.Exit(1)
	}
	tools := os.Args[1]
	licenses := os.Args[2]
	arch := os.Args[3]
	version := os.Args[4]
	output := os.Args[5]
	tag := notInTag.ReplaceAllString(version, "-")
	image, err := newImage(tools, licenses, arch, version)
	if err == nil {
		err = writeArchive(output, image, tag)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
	fmt.Printf("%s:%s for linux/%s is in %s\n", repository, tag, arch, output)
}
