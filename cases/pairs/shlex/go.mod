module taidiff/cases/pairs/shlex

go 1.22

require github.com/google/shlex v0.0.0-20191202100458-e7afc7fbc510
