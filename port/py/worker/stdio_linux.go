package worker

import "syscall"

// dup2 uses Dup3, since Linux has no Dup2 on arm64. Package unix would hide that, but the copy of this package in a
// user's project must build with the standard library alone.
func dup2(from, to int) error { return syscall.Dup3(from, to, 0) }
