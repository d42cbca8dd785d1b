// Command image packs a folder of static tools into an OCI image archive, and
// prints the image's name. It needs no container daemon, base image or registry.
//
//	image FOLDER ARCH VERSION OUTPUT.tar
package main

import (
	"fmt"
	"os"
	"regexp"
)

var notInTag = regexp.MustCompile(`[^\w.-]`)

func main() {
	if len(os.Args) != 5 {
		fmt.Fprintln(os.Stderr, "usage: image FOLDER ARCH VERSION OUTPUT.tar")
		os.Exit(1)
	}
	tools, arch, version, output := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	tag := notInTag.ReplaceAllString(version, "-")
	image, err := newImage(tools, arch, version)
	if err == nil {
		err = writeArchive(output, image, tag)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
	fmt.Printf("%s:%s for linux/%s is in %s\n", repository, tag, arch, output)
}
