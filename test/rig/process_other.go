//go:build !linux

package rig

import "os/exec"

// dieWithParent does nothing: only Linux can signal a child when its parent dies.
func dieWithParent(*exec.Cmd) {}
